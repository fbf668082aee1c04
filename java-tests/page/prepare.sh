#!/usr/bin/env bash
# Usage: prepare.sh [browser]
# Gets Node.js and the npm packages that check the page, and Chromium too if asked. If it cannot, it fails with the
# reason on stdout.
set -euo pipefail
cd "$(dirname "$0")"

give_up() {
    echo "$1"
    exit 1
}

../../scripts/install-packages.sh node >&2 || give_up "Node.js or npm is missing, and could not be installed"
if [[ ${1:-} == browser ]]; then
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' ||
        give_up "Playwright needs Node.js 20 or later, and this is $(node --version)"
    ../../scripts/install-packages.sh browser >&2 || give_up "Chromium is missing, and could not be installed"
fi
if ! cmp -s package-lock.json node_modules/.installed; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 || give_up "npm could not install the packages"
    cp package-lock.json node_modules/.installed
fi
