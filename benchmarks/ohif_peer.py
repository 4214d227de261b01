"""OHIF's own build behind nginx, reading a site's studies by DICOMweb."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.services import Service, program

BUILD = Path(sys.prefix, "ohif")
"""`make benchmarks` unpacks it there."""

SOURCE = {"qidoRoot": "/dicomweb", "wadoRoot": "/dicomweb", "enableStudyLazyLoad": True}
SETTINGS = {
    "extensions": [],
    "modes": [],
    "investigationalUseDialog": {"option": "never"},
    "defaultDataSourceName": "site",
    "dataSources": [
        {
            "namespace": "@ohif/extension-default.dataSourcesModule.dicomweb",
            "sourceName": "site",
            "configuration": SOURCE | {"imageRendering": "wadors", "thumbnailRendering": "wadors"},
        }
    ],
}
NGINX = """
daemon off; master_process off; pid pid; events {{}}
http {{
  access_log off; sendfile on;
  types {{ text/html html; text/css css; text/javascript js mjs; application/wasm wasm; }}
  server {{
    listen 127.0.0.1:{port};
    # It would fetch fonts and a service worker from the internet.
    add_header Content-Security-Policy
      "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:";
    location / {{ root {build}; try_files $uri /index.html; }}
    location = /app-config.js {{ root {folder}; }}
    location /dicomweb {{
      proxy_pass {site}; proxy_buffering off; proxy_set_header Authorization "{authorization}";
    }}
  }}
}}
"""
WATCHING = """
localStorage.setItem("shownTours", '["basicViewerTour"]');
const next = (type) => new Promise((done) => addEventListener(type, done, true));
window.opened = (async () => {
  await next("CORNERSTONE_STACK_NEW_IMAGE");
  await next("CORNERSTONE_IMAGE_RENDERED");
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now();
})();
"""


class Ohif(Service):
    def __init__(self, member):
        super().__init__()
        self.member = member

    def command(self):
        (self.folder / "app-config.js").write_text(f"window.config = {json.dumps(SETTINGS)};")
        (path := self.folder / "nginx.conf").write_text(
            NGINX.format(
                port=self.port,
                build=BUILD,
                folder=self.folder,
                site=self.member.site.url,
                authorization=self.member.authorization["Authorization"],
            )
        )
        return [program("nginx", "/usr/sbin"), "-p", self.folder, "-e", "stderr", "-c", path]


@contextmanager
def in_ohif(member):
    """The address at which OHIF shows the member's one study."""
    study = member.read("/dicomweb/studies")[0]["0020000D"]["Value"][0]
    try:
        (ohif := Ohif(member)).start().wait()
        yield f"http://127.0.0.1:{ohif.port}/viewer?StudyInstanceUIDs={study}"
    finally:
        ohif.remove()
