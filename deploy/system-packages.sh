#!/bin/sh
# Installs the system packages that `run` or `test` needs and the machine lacks.
# Without apt, it names them and carries on.
set -eu

missing=""
need() { # A check, and the Debian packages that satisfy it.
  eval "$1" >/dev/null 2>&1 || missing="$missing $2"
}

case "$1" in
run)
  need "${PYTHON:-python3} -c 'import ensurepip'" python3-venv
  if [ "$(uname)" = Linux ]; then
    need "PATH=\$PATH:/sbin ldconfig -p | grep libvulkan.so.1" libvulkan1
    need "ls /usr/share/vulkan/icd.d/*.json" mesa-vulkan-drivers
    # For patients' names in reports.
    need "find /usr/share/fonts | grep -i dejavu" fonts-dejavu-core
    need "find /usr/share/fonts | grep -iE 'cjk|wqy'" fonts-wqy-microhei
  fi
  ;;
test)
  need "command -v chromium || command -v chromium-browser" chromium
  need "command -v storescu && command -v dcmcjpeg" dcmtk
  need "command -v dciodvfy" dicom3tools
  need "command -v dcm2niix" dcm2niix
  need "command -v Orthanc || test -x /usr/sbin/Orthanc" orthanc
  need "command -v openssl" openssl
  need "command -v curl" curl
  need "command -v initdb || ls /usr/lib/postgresql/*/bin/initdb" postgresql
  need "command -v redis-server" redis-server
  need "command -v nginx || test -x /usr/sbin/nginx" nginx-light
  ;;
benchmarks)
  need "test -x /usr/bin/time" time
  need "PATH=\$PATH:/sbin ldconfig -p | grep libOSMesa" libosmesa6
  ;;
esac
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Install your system's equivalents of these Debian packages:$missing" >&2
  exit 0
fi
echo "Installing:$missing"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
# The tests start their own servers. Debian's would stay running, some open to the network.
for server in orthanc postgresql redis-server nginx; do
  case "$missing" in *" $server"*) $sudo systemctl disable --now $server 2>/dev/null || true ;; esac
done
