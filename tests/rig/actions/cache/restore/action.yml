name: Cache restore stand-in
description: Restores from a local folder, with GitHub's scopes.
inputs:
  path: { description: Files or folders; one a line, required: true }
  key: { description: The entry's key, required: true }
  restore-keys: { description: Prefixes to fall back on; one a line, default: "" }
outputs:
  cache-hit:
    description: true for the key itself, false for a prefix, and empty for a miss
    value: ${{ steps.restore.outputs.cache-hit }}
  cache-primary-key:
    description: The key that was asked for
    value: ${{ steps.restore.outputs.cache-primary-key }}
  cache-matched-key:
    description: The key that was restored
    value: ${{ steps.restore.outputs.cache-matched-key }}
runs:
  using: composite
  steps:
    - id: restore
      name: Restore the cache
      shell: bash
      env:
        CACHE_PATH: ${{ inputs.path }}
        CACHE_KEY: ${{ inputs.key }}
        CACHE_RESTORE_KEYS: ${{ inputs.restore-keys }}
      run: '"$RIG_PYTHON" -I "$GITHUB_ACTION_PATH/../cache.py" restore'
