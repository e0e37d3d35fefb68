# Sourced by scripts/run and scripts/test. It needs only Python, and reports on standard error.

root=$(CDPATH= cd -- "$(dirname -- "$0")/.." && pwd)
venv="$root/.venv"

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
fail() { say "Error: $*"; exit 1; }

find_uv() {
    uv=$(command -v uv) && return
    uv="$root/.tools/bin/uv"
    [ -x "$uv" ] && return
    python=$(command -v python3 || command -v python) || fail "Python was not found; install Python 3.11 to 3.14."
    say "Installing uv, the package installer, into .tools/"
    # Debian's Python may have either of venv and pip without the other.
    if "$python" -m venv "$root/.tools" >/dev/null 2>&1; then
        "$root/.tools/bin/python" -m pip install --quiet uv >&2
    else
        rm -rf "$root/.tools"
        "$python" -m pip install --quiet --target "$root/.tools" uv >&2
    fi || fail "uv could not be installed; install it yourself (https://docs.astral.sh/uv/) and run this again."
}

# Installs the project with one extra or none, at the locked versions, unless that is already done.
install_project() {
    stamp="$venv/installed-$1"
    wanted=$({ printf '%s' "$root"; cat "$root/requirements.lock" "$root/pyproject.toml"; } | cksum)
    [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    find_uv
    say "Installing humanbase and its locked dependencies into .venv/"
    (
        cd "$root"
        [ -x "$venv/bin/python" ] ||
            PATH=${python_search_path:-$PATH} "$uv" venv --quiet --clear --python ">=3.11,<3.15" "$venv"
        "$uv" pip install --quiet --python "$venv" --compile-bytecode --constraint requirements.lock --editable ".${1:+[$1]}"
    ) >&2
    printf '%s' "$wanted" >"$stamp"
}

# The first argument says what the packages are for. Whatever needs one says so if it is still missing.
install_system_packages() {
    has apt-get || return 0
    purpose=$1
    shift
    sudo=""
    [ "$(id -u)" = 0 ] || sudo=sudo
    say "Installing with apt-get, for $purpose: $*"
    { [ -n "${has_package_lists:-}" ] || $sudo apt-get update -qq >&2; } && has_package_lists=yes &&
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null ||
        say "Could not install: $*"
}

install_hosting_programs() {
    has apt-get || return 0
    missing=$("$venv/bin/python" -P -m web_tasks.hosting.programs)
    # shellcheck disable=SC2086
    [ -z "$missing" ] || install_system_packages "web tasks by link" $missing
}
