# shellcheck shell=bash
# Sourced by ./dev: installs pinned tools in the user's cache folder on first use.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/colonnade"

# Environments are named after their definition, so that a changed pin makes a fresh one.
digest() { sha256sum | cut -c1-12; }

# create_environment FOLDER PACKAGE... installs packages of conda-forge.
create_environment() {
  local installer
  installer=$(type -P micromamba mamba conda | head -n 1) || true
  if [[ -z $installer ]]; then
    echo "Colonnade installs its compiler and libraries with micromamba, mamba or conda," >&2
    echo "and none is on PATH. Get one, then run this again:" >&2
    echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  fi
  echo "Installing $1" >&2
  rm -rf "$1"
  # The three installers read environment files with different flags, and add the user's own
  # channels to them. They agree on this form.
  "$installer" create --yes --quiet --prefix "$1" \
    --override-channels --channel conda-forge "${@:2}" >&2
}

# The libduckdb package has no headers. DuckDB's source release of the same version has them.
install_duckdb_headers() {
  local version download="$toolchain/download"
  version=$(sed -n 's/.*libduckdb=//p' "$root/environment.yml")
  "$toolchain/bin/python" -m pip download --quiet --no-deps --no-binary duckdb \
    --dest "$download" "duckdb==$version" >&2
  tar -xzf "$download/duckdb-$version.tar.gz" -C "$toolchain/include" --strip-components=5 \
    "duckdb-$version/external/duckdb/src/include"
  rm -rf "$download"
}

# Puts the compiler, the libraries and the built programs on hand.
use_toolchain() {
  toolchain="$cache/toolchain-$(digest <"$root/environment.yml")"
  if [[ ! -e "$toolchain/.complete" ]]; then
    local packages
    mapfile -t packages < <(sed -n '/^dependencies:/,$s/^  - //p' "$root/environment.yml")
    create_environment "$toolchain" "${packages[@]}"
    install_duckdb_headers
    "$toolchain/bin/python" "$root/scripts/unshare_symbols.py" "$toolchain/lib"
    mkdir "$toolchain/runtime"
    ln -s ../lib/libstdc++.so.6 ../lib/libgcc_s.so.1 "$toolchain/runtime"
    touch "$toolchain/.complete"
  fi
  export COLONNADE_CACHE="$cache"
  export COLONNADE_TOOLCHAIN="$toolchain"
  export PATH="$build_dir/bin:$toolchain/bin:$PATH"
  export PYTHONPATH="$build_dir/python"
  # A process loads one C++ runtime by this name. If a Python package were first to ask, it would
  # get the system's, which is too old for an unpackaged build.
  export LD_LIBRARY_PATH="$toolchain/runtime"
  CXX="$toolchain/bin/$(uname -m)-conda-linux-gnu-g++"
  export CXX
  export CCACHE_DIR="$cache/ccache"
  # Lets other checkouts, and builds with precompiled headers, share cached objects.
  export CCACHE_BASEDIR="$root"
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# use_python NAME puts on PATH a Python that has the packages of requirements/NAME.txt.
use_python() {
  local requirements="$root/requirements/$1.txt" folder
  folder="$cache/python-$1-$(cat "$root/environment.yml" "$requirements" | digest)"
  if [[ ! -e "$folder/.complete" ]]; then
    echo "Installing requirements/$1.txt in $folder" >&2
    "$toolchain/bin/python" -m venv --clear --without-pip "$folder"
    "$toolchain/bin/python" -m pip --python "$folder/bin/python" install --quiet --no-deps \
      --no-compile --root-user-action=ignore --requirement "$requirements" >&2
    touch "$folder/.complete"
  fi
  export PATH="$folder/bin:$PATH"
}

# use_other_python VERSION sets other_python to a Python that comes with its headers.
use_other_python() {
  local folder="$cache/cpython-$1"
  if [[ ! -e "$folder/.complete" ]]; then
    create_environment "$folder" "python=$1"
    touch "$folder/.complete"
  fi
  other_python="$folder/bin/python"
}

# in_web SCRIPT [ARG...] runs a script of web/package.json.
in_web() {
  if [[ ! "$root/web/node_modules/.package-lock.json" -nt "$root/web/package-lock.json" ]]; then
    npm --prefix "$root/web" ci --prefer-offline --loglevel=error >&2
  fi
  npm --prefix "$root/web" run --silent "$@"
}

# conda-forge has no Chromium, so it comes from the system's packages.
use_chromium() {
  if [[ -n ${CHROMIUM:-} ]] || type -P chromium >/dev/null; then return; fi
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    echo "The console's tests need Chromium. Install it, or set CHROMIUM to its path." >&2
    exit 1
  fi
  echo "Installing Chromium" >&2
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    chromium fonts-dejavu-core >/dev/null
}

# use_packages NAME PACKAGE... sets `environment` to a folder that has those packages of conda-forge.
use_packages() {
  environment="$cache/$1-$(echo "${@:2}" | digest)"
  if [[ ! -e "$environment/.complete" ]]; then
    create_environment "$environment" "${@:2}"
    touch "$environment/.complete"
  fi
}

# Puts Java and Maven on PATH, for Hive's JDBC driver and for HBase.
use_java() {
  use_packages java openjdk=17 maven=3.9
  export JAVA_HOME="$environment/lib/jvm"
  # This Java has its own list of authorities, which lacks any that the system has been given.
  local authorities=/etc/ssl/certs/java/cacerts
  if [[ -r $authorities ]]; then
    export MAVEN_OPTS="-Djavax.net.ssl.trustStore=$authorities ${MAVEN_OPTS:-}"
  fi
  # The environment's bin folder has other programs too, which would hide the toolchain's.
  export PATH="$JAVA_HOME/bin:$environment/opt/maven/bin:$PATH"
}

# Puts MongoDB's servers and SeaweedFS on PATH.
use_cluster_engines() {
  use_packages cluster mongodb=8.0 seaweedfs=4.18
  mkdir -p "$environment/servers"
  ln -sf ../bin/{mongod,mongos,weed} "$environment/servers"
  export PATH="$environment/servers:$PATH"
}

# Makes Clang the compiler, for libFuzzer. It uses the C++ library of the toolchain's GCC, which
# the prebuilt libraries need.
use_clang() {
  use_packages clang clangxx=22 compiler-rt=22 llvm-tools=22
  CXXFLAGS="--no-default-config --sysroot=$("$CXX" -print-sysroot)"
  CXXFLAGS+=" --gcc-install-dir=$(dirname "$("$CXX" -print-libgcc-file-name)")"
  export CXX="$environment/bin/clang++" CXXFLAGS LDFLAGS="-Wl,-rpath,$toolchain/lib"
  export ASAN_SYMBOLIZER_PATH="$environment/bin/llvm-symbolizer"
}
