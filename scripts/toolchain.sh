# Sourced by ./dev: installs the pinned toolchain on first use and puts it on PATH.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/colonnade"
# Named after its definition, so that a changed pin makes a fresh environment.
toolchain="$cache/toolchain-$(sha256sum <"$root/environment.yml" | cut -c1-12)"

create_environment() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "Colonnade installs its compiler and libraries with micromamba, mamba or conda," >&2
    echo "and none is on PATH. Get one, then run this again:" >&2
    echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  }
  echo "Installing the toolchain in $toolchain" >&2
  rm -rf "$toolchain"
  "$installer" env create --yes --quiet --prefix "$toolchain" --file "$root/environment.yml" >&2
}

# The libduckdb package has no headers. DuckDB's source release of the same version has them.
install_duckdb_headers() {
  local version download
  version=$(sed -n 's/.*libduckdb=//p' "$root/environment.yml")
  download=$(mktemp -d)
  "$toolchain/bin/python" -m pip download --quiet --no-deps --no-binary duckdb \
    --dest "$download" "duckdb==$version" >&2
  tar -xzf "$download/duckdb-$version.tar.gz" -C "$toolchain/include" --strip-components=5 \
    "duckdb-$version/external/duckdb/src/include"
  rm -rf "$download"
}

if [[ ! -e "$toolchain/.complete" ]]; then
  create_environment
  install_duckdb_headers
  touch "$toolchain/.complete"
fi

export COLONNADE_TOOLCHAIN="$toolchain"
export PATH="$root/build/release/bin:$toolchain/bin:$PATH"
export CXX="$toolchain/bin/$(uname -m)-conda-linux-gnu-g++"
export CCACHE_DIR="$cache/ccache"
# Lets other checkouts, and builds with precompiled headers, share cached objects.
export CCACHE_BASEDIR="$root"
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
