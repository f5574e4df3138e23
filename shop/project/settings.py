"""Settings, read from the environment or from `.env`. docs/configuration.md lists them."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from shop.project.secret_key import stored_secret_key

env = environ.Env()
if Path(".env").is_file():
    env.read_env(".env", parse_comments=True)

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = Path(env.str("SHOP_DATA_DIR", "") or "shop-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# The shop

PORT = env.int("PORT", 8000)
SHOP_DEMO = env.bool("SHOP_DEMO", False)
SHOP_URL = env.str("SHOP_URL", f"http://127.0.0.1:{PORT}").rstrip("/")
SHOP_CURRENCY = env.str("SHOP_CURRENCY", "USD").upper()
SHOP_PAYMENT_WINDOW = timedelta(minutes=env.int("SHOP_PAYMENT_MINUTES", 60))
SHOP_TRANSFER_WINDOW = timedelta(days=env.int("SHOP_TRANSFER_DAYS", 7))

STRIPE_SECRET_KEY = env.str("STRIPE_SECRET_KEY", "")
STRIPE_WEBHOOK_SECRET = env.str("STRIPE_WEBHOOK_SECRET", "")
STRIPE_API_BASE = "https://api.stripe.com"

SHOP_GATEWAYS = [
    "shop.deposits.gateway.DepositGateway",
    "shop.payments.transfer.TransferGateway",
]
if STRIPE_SECRET_KEY:
    SHOP_GATEWAYS.append("shop.payments.stripe.StripeGateway")
elif SHOP_DEMO:
    SHOP_GATEWAYS.append("shop.payments.sandbox.SandboxGateway")

# Django

DEBUG = env.bool("DEBUG", False)
SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = [urlsplit(SHOP_URL).hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SHOP_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SHOP_URL.startswith("https://")
ROOT_URLCONF = "shop.project.urls"
ASGI_APPLICATION = "shop.project.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = env.str("LANGUAGE_CODE", "en-us")
TIME_ZONE = env.str("TIME_ZONE", "UTC")

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_countries",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "chat",
    "shop.core",
    "shop.accounts",
    "shop.sales",
    "shop.payments",
    "shop.deposits",
    "shop.coupons",
    "shop.pricing",
    "shop.carts",
    "shop.orders",
    "shop.refunds",
    "shop.support",
    "shop.api",
    "shop.storefront",
    "shop.project",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package once installed; beside it in a checkout.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "shop.storefront.frame.context",
            ],
        },
    },
]

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "shop.sqlite3"}
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # Taking the write lock at BEGIN makes writers queue, where they would otherwise fail.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 32}

CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

# The admin posts 14 fields for each of a product's variants.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 15_000

STATIC_URL = "/static/"
MEDIA_URL = "/media/"
MEDIA_ROOT = DATA_DIR / "media"

globals().update(env.email_url("EMAIL_URL", "consolemail://"))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = SERVER_EMAIL = env.str("EMAIL_FROM", "shop@localhost")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}

CONTENT_SECURITY_POLICY = {
    # The admin's theme and the API's interactive docs both need inline code.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/api/docs/"],
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "https:", "data:"],  # imported catalogues link their pictures
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    },
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "optional"
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_SESSION_REMEMBER = True

UNFOLD = {
    "SITE_TITLE": "Shopclerk",
    "SITE_HEADER": "shop.project.admin.shop_name",
    "SITE_SYMBOL": "storefront",
    "DASHBOARD_CALLBACK": "shop.project.dashboard.context",
    "SIDEBAR": {"navigation": "shop.project.admin.sidebar"},
    "COLORS": {
        "primary": {
            "50": "#eff8f4",
            "100": "#d8eee4",
            "200": "#b3ddcb",
            "300": "#82c5ab",
            "400": "#54ab8c",
            "500": "#3d9c7b",
            "600": "#217055",
            "700": "#1c5b46",
            "800": "#194939",
            "900": "#153c30",
            "950": "#0a221b",
        }
    },
}

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "shop.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["shop.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "shop.api.schema.Schema",
    "EXCEPTION_HANDLER": "drf_standardized_errors.handler.exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}

DRF_STANDARDIZED_ERRORS = {"EXCEPTION_HANDLER_CLASS": "shop.api.errors.Handler"}

SPECTACULAR_SETTINGS = {
    # Choices stay on their field, where a reader or a model looks for them.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "TITLE": "Shopclerk",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# The clerk

CLERK: dict[str, Any] = {
    "PATHS": ["/api/v1/"],
    "STAFF_PATHS": ["/api/v1/staff/"],
    "IS_CUSTOMER": "shop.orders.access.has_bought",
    "GREETING": "Hello! I can find things for you, check out, and help with your orders.",
    "INSTRUCTIONS": "This is an online shop. Look up its policies: never invent one.",
    "STARTERS": [
        {"label": "Browse products", "tool": "products_list"},
        {"label": "My cart", "tool": "cart_retrieve"},
        {"label": "My orders", "tool": "orders_list"},
        {"label": "My balance", "tool": "deposit_retrieve"},
        {"label": "Talk to a person", "tool": "handoff_create"},
    ],
}
