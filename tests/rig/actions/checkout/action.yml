name: Checkout stand-in
description: Fetches from the fake GitHub; one commit unless fetch-depth says otherwise.
inputs:
  ref: { description: A ref or SHA; the event's commit by default, default: "" }
  fetch-depth: { description: Commits to fetch; 0 for all history, default: "1" }
  path: { description: Where to check out, default: "." }
  persist-credentials: { description: Leave the token in the git config, default: "true" }
  token: { description: The token to fetch with, default: "${{ github.token }}" }
runs:
  using: composite
  steps:
    - name: Check out
      shell: bash
      env:
        REF: ${{ inputs.ref }}
        DEPTH: ${{ inputs.fetch-depth }}
        FOLDER: ${{ inputs.path }}
        PERSIST: ${{ inputs.persist-credentials }}
        TOKEN: ${{ inputs.token }}
      run: |
        git init -q -b master "$FOLDER" && cd "$FOLDER"
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        header=http.$GITHUB_SERVER_URL/.extraheader
        git config "$header" "AUTHORIZATION: basic $(printf x-access-token:%s "$TOKEN" | base64 -w0)"
        if [ "$DEPTH" = 0 ]; then
          git fetch -q origin "${REF:-$GITHUB_SHA}" '+refs/heads/*:refs/remotes/origin/*'
        else
          git fetch -q --no-tags --depth="$DEPTH" origin "${REF:-$GITHUB_SHA}"
        fi
        git checkout -q --detach FETCH_HEAD
        if [ -z "$REF" ] && [[ $GITHUB_REF == refs/heads/* ]]; then
          git update-ref "refs/remotes/origin/$GITHUB_REF_NAME" HEAD
          git checkout -q -B "$GITHUB_REF_NAME"
        fi
        [ "$PERSIST" = true ] || git config --unset "$header"
