name: Set up rulec
description: Installs the pinned packages and puts rulec on PATH

inputs:
  images:
    description: Whether to free disk space for the toolchains' images
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: requirements.lock
    - shell: bash
      run: ./do --version && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
    - if: inputs.images == 'true' && runner.environment == 'github-hosted'
      shell: bash
      run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
