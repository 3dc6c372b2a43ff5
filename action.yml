name: scaleguard
description: Check the KEDA objects in a repository, and annotate the lines to edit
branding: {icon: shield, color: blue}

inputs:
  paths:
    description: The files and folders to check, one on each line
    default: .
  base:
    description: A Git revision. With it, `scaleguard diff` reports only what is new, and writes the job summary.
    default: ""
  args:
    description: More flags for `scaleguard check` or `diff`, separated by white space
    default: ""
  version:
    description: The release to download. The default is the Action's own version.
    default: ""
  repository-url:
    description: The repository that has the release. The default is the Action's own.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
      env:
        VERSION: ${{ inputs.version }}
        # `action_repository` is empty for `uses: ./`.
        REPOSITORY_URL: ${{ inputs.repository-url || format('{0}/{1}', github.server_url, github.action_repository || github.repository) }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/check"'
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
