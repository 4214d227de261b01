"""An OpenID provider that believes anyone, and checks the client's secret and PKCE."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "viscera", "secret"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.grants = f"http://127.0.0.1:{self.server_port}", {}
        self.key = RSAKey.generate_key(2048, {"kid": "1"})
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def sign_in(self, url, subject, key=None, state=None, **claims):
        """The URL to which it sends the browser back."""
        asked, now = dict(parse_qsl(urlsplit(url).query)), int(time.time())
        usual = {"iss": self.url, "aud": CLIENT, "iat": now, "exp": now + 600, "sub": subject}
        usual |= {"nonce": asked["nonce"], "preferred_username": subject}
        token = jwt.encode({"alg": "RS256", "kid": "1"}, usual | claims, key or self.key)
        self.grants[asked["code_challenge"]] = token
        return (
            f"{asked['redirect_uri']}?{urlencode({'code': 'a', 'state': state or asked['state']})}"
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, places = self.server.url, ("authorization_endpoint", "token_endpoint", "jwks_uri")
        if self.path == "/jwks_uri":
            return self.answer({"keys": [self.server.key.as_dict(private=False)]})
        return self.answer({"issuer": url, **{name: f"{url}/{name}" for name in places}})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        assert base64.b64decode(self.headers["Authorization"][6:]).decode() == f"{CLIENT}:{SECRET}"
        challenge = base64.urlsafe_b64encode(
            hashlib.sha256(form["code_verifier"].encode()).digest()
        )
        token = self.server.grants.pop(challenge.decode().rstrip("="))
        self.answer({"id_token": token, "access_token": "a", "token_type": "Bearer"})

    def answer(self, document):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())
