PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

# Packages are installed uncompiled, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE
PEERS := .venv-peers
OSCAR := .venv-oscar
DJANGO6 := .venv-django6

# On a busy machine a browser test can act before a page's script has loaded. It gets one more try.
RETRY := --reruns 1 --only-rerun 'Locator|Page\.'

# Workers take a file at a time, so that what its tests share is started once.
PARALLEL := -n auto --dist loadfile --no-loadscope-reorder

# Installs into an environment. uv, if it is there, takes seconds where pip takes a minute.
UV ?= $(shell command -v uv)
install = $(if $(UV),$(UV) pip install --python $(1),$(1)/bin/python -m pip install --no-compile) --quiet

.PHONY: demo test test-slow bench oscar django6 check requirements translations

demo: $(READY)
	$(BIN)/python -m agentcore fetch
	$(BIN)/python manage.py demo

test: $(READY)
	$(BIN)/python -m agentcore fetch
	$(BIN)/python -m pytest $(PARALLEL) -m 'not slow' $(RETRY)

test-slow: $(READY)
	$(BIN)/python -m agentcore fetch
	$(BIN)/python -m pytest -n auto -m slow

# The environment of tests/other_sites/test_oscar.py, which skips without it.
oscar: $(OSCAR)/.installed

$(OSCAR)/.installed: requirements.txt tests/other_sites/oscar/requirements.txt
	$(PYTHON) -m venv --clear $(OSCAR)
	$(call install,$(OSCAR)) -c requirements.txt '.[chat]' \
		-r tests/other_sites/oscar/requirements.txt
	touch $@

# The tests that need no shop, on Django 6, but for the browser's and one that waits over a minute.
# It needs Python 3.12: make django6 PYTHON=python3.12
django6: $(DJANGO6)/.installed
	$(DJANGO6)/bin/python -c 'import django; assert django.VERSION[0] == 6, django.__version__'
	$(DJANGO6)/bin/python -m agentcore fetch
	$(DJANGO6)/bin/python -m pytest --ds tests.chat.site.settings $(PARALLEL) \
		tests/agentcore/drf tests/chat --ignore tests/chat/test_widget.py \
		--ignore tests/chat/test_launcher.py \
		-k 'not default_time_outs'

$(DJANGO6)/.installed: requirements.txt tests/chat/site/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 12) else "Django 6 needs Python 3.12 or later. Name one: make django6 PYTHON=python3.12")'
	$(PYTHON) -m venv --clear $(DJANGO6)
	grep -v '^django==' requirements.txt > $(DJANGO6)/constraints.txt
	$(call install,$(DJANGO6)) -c $(DJANGO6)/constraints.txt \
		'.[chat,telemetry]' -r tests/chat/site/requirements.txt
	touch $@

# One section, or several: make bench ONLY="oscar turn"
bench: $(READY) $(PEERS)/.installed
	$(BIN)/python -m agentcore fetch
	$(BIN)/python -m benchmarks.speed --peers $(PEERS) $(ONLY)

# Everything that CI checks apart from the tests. The test settings leave no data folder behind.
check: export DJANGO_SETTINGS_MODULE = tests.settings
check: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run
	$(BIN)/python manage.py spectacular --validate --fail-on-warn --file /dev/null

# Finds new texts, and compiles the catalogues. To start a language: make translations NEW=de
translations: export DJANGO_SETTINGS_MODULE = tests.settings
translations: $(READY)
	$(BIN)/python manage.py translations $(NEW)

# Pins what pyproject.toml declares. Needs uv.
requirements:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

$(READY): requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(call install,.venv) --no-deps -r requirements.txt
	touch $@

$(PEERS)/.installed: benchmarks/speed/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(call install,$(PEERS)) --no-deps -r $<
	touch $@
