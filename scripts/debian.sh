# shellcheck shell=bash
# Sourced by the scripts that fetch Debian's packages without installing them. They come from the mirror that the
# system's own apt uses, and apt checks their signatures.

# The address of the mirror with this label: Debian or Debian-Security.
debian_mirror() {
    # shellcheck disable=SC2016 # apt fills the fields in
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sort -u | head -n 1
}

# use_archive FOLDER LINE...: makes `archive` run apt-get on these lines of a sources.list, with its state in FOLDER.
use_archive() {
    local folder=$1
    shift
    mkdir -p "$folder/lists/partial" "$folder/archives/partial"
    folder=$(realpath "$folder")
    printf '%s\n' "$@" >"$folder/sources.list"
    archive_options=(-qq -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o Dir::State::status=/dev/null
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    archive update
}

archive() {
    apt-get "${archive_options[@]}" "$@"
}

# Fails with a way out if apt has no lists, which is where the mirror's address comes from.
need_mirror() {
    [[ $(debian_mirror Debian) ]] || { echo "apt knows of no Debian mirror; run apt-get update first" >&2 && exit 1; }
}
