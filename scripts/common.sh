# shellcheck shell=bash
# Sourced by the scripts that build. Leaves them at the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Under sudo, only installing needs root. The files that are made should belong to the user.
as_user() {
    if ((EUID == 0)) && [[ ${SUDO_UID:-} == "$(stat -c %u .)" ]]; then
        setpriv --reuid "$SUDO_UID" --regid "$SUDO_GID" --init-groups "$@"
    else
        "$@"
    fi
}

# build FOLDER [CMAKE_OPTION...]
build() {
    as_user cmake -S . -B "$@" --log-level=WARNING
    as_user cmake --build "$1" --parallel "$(nproc)"
}
