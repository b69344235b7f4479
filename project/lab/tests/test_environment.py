"""What a launched program inherits."""

import unittest

from project.lab.environment import clean_environment

RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2"


class EnvironmentTests(unittest.TestCase):
    def inherited(self, environment):
        cleaned = clean_environment(environment)
        return {name: value for name, value in environment.items() if cleaned.get(name) == value}

    def test_a_name_shows_a_secret_or_an_address_whoever_the_provider_is(self):
        names = """ANTHROPIC_API_KEY OPENAI_API_BASE OPENAI_BASE_URL AZURE_OPENAI_ENDPOINT HF_TOKEN
            OLLAMA_HOST AWS_SECRET_ACCESS_KEY GOOGLE_APPLICATION_CREDENTIALS PGPASSWORD SENTRY_DSN
            OTEL_EXPORTER_OTLP_HEADERS acme_api_key AcmeApiKey ACME_KEY2 ACME_BASEURL ACME_PAT
            HTTPS_PROXY all_proxy npm_config_proxy"""
        self.assertEqual(self.inherited(dict.fromkeys(names.split(), "x")), {})

    def test_nothing_with_a_providers_prefix_is_inherited(self):
        names = """ANTHROPIC_PROFILE ANTHROPIC_CONFIG_DIR anthropic_model CLAUDE_CONFIG_DIR HF_HOME
            OPENAI_ORG_ID AZURE_CONFIG_DIR AWS_PROFILE AWS_CONFIG_FILE GOOGLE_CLOUD_PROJECT
            CLOUDSDK_CONFIG GROQ_LOG OLLAMA_MODELS"""
        self.assertEqual(self.inherited(dict.fromkeys(names.split(), "x")), {})

    def test_a_value_shows_one_under_any_name(self):
        for value in (
            "https://llm.example/v1",
            "--to=wss://llm.example",
            '{"to": "HTTP://llm.example"}',
            "llm.example:8443",
            "192.0.2.7:11434/v1",
            "[::1]:4317",
            f"sk-proj-{RANDOM}",
            f"Bearer {RANDOM}\n",
        ):
            self.assertEqual(self.inherited({"ACME": value}), {}, value)

    def test_ordinary_settings_pass(self):
        settings = {
            "PATH": f"/nix/store/{RANDOM}-python/bin:/usr/bin://opt/bin",
            "HOME": "/home/ada",
            "PWD": "/home/ada/keys",
            "JAVA_HOME": "/opt/jdk-21",
            "SYSTEMROOT": r"C:\Windows",
            "PYTHONPATH": "src:lib",
            "PYTHONUSERBASE": "/home/ada/.local",
            "NODE_OPTIONS": "--import file:///home/ada/setup.mjs",
            "LANG": "en_GB.UTF-8",
            "DISPLAY": ":0",
            "MY_MODE": "3",
            "MAX_TOKENS": "200",
            "COLUMNS": "80",
            "KEYBOARD": "uk",
            "EMPTY": "",
        }
        self.assertEqual(self.inherited(settings), settings)

    def test_tracing_is_off_even_if_the_shell_turned_it_on(self):
        traced = {"LANGCHAIN_TRACING_V2": "true", "OPENAI_AGENTS_DISABLE_TRACING": "0"}
        cleaned = clean_environment(traced)
        self.assertEqual([cleaned[name] for name in traced], ["false", "1"])

    def test_loopback_is_reached_without_a_proxy(self):
        cleaned = clean_environment({"no_proxy": "intranet"})
        for name in ("NO_PROXY", "no_proxy"):
            self.assertIn("127.0.0.1", cleaned[name].split(","))

    def test_cleaning_twice_changes_nothing(self):
        cleaned = clean_environment({"MY_MODE": "3"})
        self.assertEqual(clean_environment(cleaned), cleaned)
