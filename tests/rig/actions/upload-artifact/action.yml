name: Upload artifact stand-in
description: Uploads to the fake GitHub, under the current run.
inputs:
  name: { description: The artifact's name, default: artifact }
  path: { description: Files or folders or globs; one a line, required: true }
  if-no-files-found: { description: warn or error or ignore, default: warn }
  retention-days: { description: Days to keep it; 0 for the default, default: "0" }
  overwrite: { description: Replace this run's artifact of the same name, default: "false" }
  include-hidden-files: { description: Keep names that start with a dot, default: "false" }
outputs:
  artifact-id:
    description: The artifact's id
    value: ${{ steps.upload.outputs.artifact-id }}
  artifact-url:
    description: The artifact's page
    value: ${{ steps.upload.outputs.artifact-url }}
runs:
  using: composite
  steps:
    - id: upload
      name: Upload the artifact
      shell: bash
      env:
        ARTIFACT_NAME: ${{ inputs.name }}
        ARTIFACT_PATH: ${{ inputs.path }}
        ARTIFACT_IF_NONE: ${{ inputs.if-no-files-found }}
        ARTIFACT_DAYS: ${{ inputs.retention-days }}
        ARTIFACT_OVERWRITE: ${{ inputs.overwrite }}
        ARTIFACT_HIDDEN: ${{ inputs.include-hidden-files }}
      run: '"$RIG_PYTHON" -I "$GITHUB_ACTION_PATH/upload.py"'
