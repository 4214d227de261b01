"""nginx with the configuration that Viscera ships, in front of two sites."""

import ssl
import subprocess
from pathlib import Path

from tests.support.services import Service, program

CONFIGURATION = Path(__file__).parents[2] / "deploy" / "nginx.conf"
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy "
    "-addext subjectAltName=IP:127.0.0.1 -keyout site.key -out site.crt"
)


class Nginx(Service):
    def __init__(self):
        super().__init__()
        self.url, self.upstream_ports = f"https://127.0.0.1:{self.port}", []
        subprocess.run(CERTIFICATE.split(), cwd=self.folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=self.folder / "site.crt")
        # The threaded WebSocket client reads as it writes, which TLS 1.3's late tickets upset.
        self.trust.maximum_version = ssl.TLSVersion.TLSv1_2

    def command(self):
        text = CONFIGURATION.read_text().replace("/etc/nginx/tls", str(self.folder))
        text = text.replace("listen 443", f"listen 127.0.0.1:{self.port}")
        for number, port in enumerate(self.upstream_ports, 1):
            text = text.replace(f"web{number}:8000", f"127.0.0.1:{port}")
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        own = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        process = "daemon off; master_process off; pid pid; events {}"
        (path := self.folder / "nginx.conf").write_text(f"{process} http {{ {own} {text} }}")
        return [program("nginx", "/usr/sbin"), "-p", self.folder, "-e", "stderr", "-c", path]
