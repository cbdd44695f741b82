import pytest

from echoink_tui.store.redaction import redacted

KEY = "a1B2" * 8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"use sk-{KEY} here", "use [REDACTED] here"),
        (f"密钥sk-{KEY}。", "密钥[REDACTED]。"),
        (f"ghp_{KEY}", "[REDACTED]"),
        (f"Authorization: Bearer {KEY}", "Authorization: Bearer [REDACTED]"),
        ("postgres://me:hunter2@db/notes", "postgres://me:[REDACTED]@db/notes"),
        ("My password is hunter2, keep it", "My password is [REDACTED], keep it"),
        ('{"api_key": "two words"}', '{"api_key": [REDACTED]}'),
        ("GITHUB_TOKEN=abc", "GITHUB_TOKEN=[REDACTED]"),
        ("密码是abc123，别忘了", "密码是[REDACTED]，别忘了"),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nxyz\n", "a\n[REDACTED]"),
    ],
)
def test_secrets_are_taken_out(text, expected):
    assert redacted(text) == expected
    assert redacted(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The secret is patience",
        "Bearer of bad news",
        "risk-management-for-beginners",
        "See https://example.org:8080/a and mail me@example.org",
        "8,100 tokens: 12% of the window",
    ],
)
def test_ordinary_text_stays(text):
    assert redacted(text) == text
