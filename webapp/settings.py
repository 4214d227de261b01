"""Django's settings. All that a site can change comes from the environment: docs/running.md."""

import secrets
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONCE, NONE, SELF
from filelock import FileLock
from platformdirs import user_data_path

from webapp.core import services

django_stubs_ext.monkeypatch()
env = environ.Env()

PACKAGE = Path(__file__).parent
_in_checkout = (PACKAGE.parent / "media" / "README.md").exists()
_default_data = PACKAGE.parent / "media" if _in_checkout else user_data_path("viscera")
DATA = Path(env.str("VISCERA_DATA", "") or _default_data).absolute()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
SCRATCH = DATA / "scratch"
SCRATCH.mkdir(mode=0o700, exist_ok=True)


def _generated_key(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()


HOSPITAL = bool(env.str("DATABASE_URL", ""))
for _name in ("VISCERA_SECRET_KEY", "VISCERA_FILES", "VISCERA_URL") if HOSPITAL else ():
    services.required(env, _name, "with DATABASE_URL, it must be the same on every host")
KEY_FILE = None if env.str("VISCERA_SECRET_KEY", "") else DATA / "secret.key"
SECRET_KEY = _generated_key(KEY_FILE) if KEY_FILE else env.str("VISCERA_SECRET_KEY")
DEBUG = False
LAST_URL = DATA / "url"
"""Where the site last ran, for the links that other commands print and send."""

_default_url = LAST_URL.read_text() if LAST_URL.exists() else "http://127.0.0.1:8000"
SITE_URL = env.str("VISCERA_URL", _default_url).rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(SITE_URL).hostname]
ALLOWED_HOSTS += env.list("VISCERA_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")
# An embedded site may be behind a proxy that does not say it speaks HTTPS.
SECURE_SSL_REDIRECT = HOSPITAL and SESSION_COOKIE_SECURE
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:", "blob:"],
        "media-src": [SELF, "blob:"],
        "form-action": [SELF],
        **{name: [NONE] for name in ("object-src", "base-uri", "frame-src", "frame-ancestors")},
    }
}

INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sessions")),
    *("django.contrib.messages", "django.contrib.staticfiles"),
    *("rest_framework", "drf_spectacular", "drf_spectacular_sidecar", "axes"),
    *("django_otp.plugins.otp_totp", "django_otp.plugins.otp_static"),
    *(f"webapp.{name}" for name in ("core", "accounts", "jobs", "uploads", "registry", "studies")),
    *(f"webapp.{name}" for name in ("audit", "datasets", "campaigns", "training", "studio")),
    *(f"webapp.{name}" for name in ("reading", "ultrasound", "exchange", "streams")),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "webapp.operation.metrics.measured",
    "webapp.core.pages.never_cached",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.core.pages.OutageMiddleware",
    "webapp.accounts.sittings.SittingMiddleware",
    "webapp.audit.requests.AuditMiddleware",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if HOSPITAL:
    DATABASES = {"default": services.postgresql(env)}
else:
    (DATA / services.DATABASE_FILE).touch(mode=0o600)
    DATABASES = {"default": services.sqlite(DATA / services.DATABASE_FILE)}
if REDIS_URL := env.str("REDIS_URL", ""):
    services.installed("redis", "REDIS_URL")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
CHANNEL_LAYERS = {"default": {"BACKEND": "webapp.core.channel_layer.InProcessLayer"}}

FILES = env.str("VISCERA_FILES", "") or str(DATA / "files")
FILE_UPLOAD_TEMP_DIR = SCRATCH
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 << 20
STORAGES = {
    "default": services.file_storage(env, FILES),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [path for path in [PACKAGE / "static"] if path.exists()]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_IMMUTABLE_FILE_TEST = r"^/static/assets/"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
SESSION_COOKIE_AGE = 12 * 3600
IDLE_S = 60 * env.float("VISCERA_IDLE_MINUTES", 30)
REQUIRE_TWO_FACTOR = env.bool("VISCERA_REQUIRE_TWO_FACTOR", False)
OTP_TOTP_ISSUER = "Viscera"
# The lockout counts wrong codes too.
OTP_TOTP_THROTTLE_FACTOR = OTP_STATIC_THROTTLE_FACTOR = 0
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME = 5, timedelta(minutes=15)
# By name alone, as a whole ward may share one address. The sign-in view gives the answer.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W002", "axes.W006"]
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = False
OIDC_URL = env.str("VISCERA_OIDC_URL", "").rstrip("/")
OIDC_NAME = env.str("VISCERA_OIDC_NAME", "your hospital account")
OIDC_ID = OIDC_URL and services.required(env, "VISCERA_OIDC_ID", "a provider is set")
OIDC_SECRET = OIDC_URL and services.required(env, "VISCERA_OIDC_SECRET", "a provider is set")
METRICS_TOKEN = env.str("VISCERA_METRICS_TOKEN", "")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "webapp.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_RATES": {"sign-in": "20/min", "pairing": "20/min", "rating": "120/min"},
    "EXCEPTION_HANDLER": "webapp.core.api.handle_exception",
    "NUM_PROXIES": 0,
    "PAGE_SIZE": 50,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Viscera",
    "VERSION": "1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "OAS_VERSION": "3.1.0",
    "ENUM_NAME_OVERRIDES": {
        "DatasetKind": "webapp.datasets.models.Dataset.Kind",
        "SessionKind": "webapp.streams.models.Session.Kind",
        "RolesEnum": "webapp.accounts.models.Role",
        "AuditAction": "webapp.audit.models.Event.Action",
        "JobState": "webapp.jobs.models.Job.State",
        "CampaignState": "webapp.campaigns.models.Campaign.State",
        "FrameState": "webapp.campaigns.models.Frame.State",
        "TaskName": "inference.tasks.TASK_NAMES",
        "InletKind": "webapp.exchange.models.Inlet.Kind",
        "DestinationKind": "webapp.exchange.models.Destination.Kind",
    },
}

EMAIL_CONFIGURED = bool(env.str("EMAIL_URL", ""))
if EMAIL_CONFIGURED:
    globals().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.str("VISCERA_EMAIL_FROM", "viscera@localhost")

SEGMENTATION_MODEL = env.str("VISCERA_MODEL", "liver")
VIDEO_ENCODER = env.str("VISCERA_ENCODER", "libx264")
MAX_PEERS = env.int("VISCERA_MAX_PEERS", 8)
WORKER_ADDRESS = env.str("VISCERA_WORKER_ADDRESS", "")
LIVE_PORTS = services.port_range(env, "VISCERA_LIVE_PORTS")
ADVERTISED_ADDRESS = env.str("VISCERA_ADVERTISED_ADDRESS", "")
TURN_URLS = env.list("VISCERA_TURN_URL", default=[])
TURN_SECRET = TURN_URLS and services.required(env, "VISCERA_TURN_SECRET", "a TURN server is set")
CLIP_IMPORT = "webapp.ultrasound.importing.ClipImport"
"""Takes the ultrasound in an upload. By name, since it builds on the studies that call it."""

_logs_json = env.bool("VISCERA_JSON_LOGS", HOSPITAL)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "own": {"()": f"webapp.core.logs.{'Json' if _logs_json else 'Private'}Formatter"}
    },
    "filters": {"private": {"()": "webapp.core.logs.WithoutUrls"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "own", "filters": ["private"]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "webapp": {"level": "INFO" if _logs_json else "WARNING"},
        # These quote the files and datasets that they handle, or what was typed as a name.
        **{name: {"level": "CRITICAL"} for name in ("pydicom", "pynetdicom", "highdicom", "axes")},
        "psycopg.pool": {"level": "ERROR"},
    },
}
