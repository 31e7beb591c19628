import pytest

from polaudit.core.secrets import without_secrets


@pytest.mark.parametrize(
    "name",
    [
        *("api_key", "apiKey", "APIKEY", "x-api-key", "Authorization", "token", "hf_token"),
        *("client_secret", "password", "aws_secret_access_key", "vertex_credentials"),
    ],
)
def test_a_secret_is_removed_at_any_depth(name):
    extra = {name: "hunter2", "top_k": 0, "routes": [{"headers": {name: "hunter2", "a": "b"}}]}
    assert without_secrets(extra) == {"top_k": 0, "routes": [{"headers": {"a": "b"}}]}
    assert extra[name] == "hunter2"


def test_a_key_is_known_by_its_look_under_any_name():
    assert without_secrets({"mine": "sk-" + "a1" * 12, "x": "Bearer " + "b" * 20}) == {}


def test_sampling_settings_are_no_secrets():
    extra = {
        "reasoning": {"max_tokens": 100},
        "stop_token_ids": [1],
        "eos_token": "</s>",
        "skip_special_tokens": False,
        "prompt_cache_key": "audit",
        "logit_bias": {"password": -100},
        "guided_json": {"properties": {"token": {"type": "string"}}},
    }
    assert without_secrets(extra) == extra


@pytest.mark.parametrize("address", ["http://u:hunter2@127.0.0.1/v1", "http://127.0.0.1?api-key=x"])
def test_an_address_that_holds_a_login_is_a_secret(address):
    plain = "http://127.0.0.1/@cf/model?version=1"
    extra = {"api_base": address, "fallbacks": [address, plain]}
    assert without_secrets(extra) == {"fallbacks": [plain]}
