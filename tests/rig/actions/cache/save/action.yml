name: Cache save stand-in
description: Saves to a local folder, with GitHub's scopes.
inputs:
  path: { description: Files or folders; one a line, required: true }
  key: { description: The entry's key, required: true }
runs:
  using: composite
  steps:
    - name: Save the cache
      shell: bash
      env:
        CACHE_PATH: ${{ inputs.path }}
        CACHE_KEY: ${{ inputs.key }}
      run: '"$RIG_PYTHON" -I "$GITHUB_ACTION_PATH/../cache.py" save'
