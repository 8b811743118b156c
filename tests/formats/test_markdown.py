"""Which code fences and headings the Markdown reader finds."""

import pytest

from audit.formats.markdown import fences, read_markdown
from audit.model import Unverified


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("```php\na\n```\n", [(0, "php", "a\n")]),
        ("> ~~~ js\n> a\n> ~~~\n", [(0, "js", "a\n")]),
        ("1. Run:\n\n   ```sh\n   a\n   ```\n", [(2, "sh", "a\n")]),
        ("<details>\n```php\na\n```\n</details>\n", [(1, "php", "a\n")]),
        ('=== "Tab"\n\n    ```py\n    a\n    ```\n', [(2, "py", "a\n")]),
        ("````md\n```php\na\n```\n````\n", [(0, "md", "```php\na\n```\n")]),
        ("> ```js\n" + "> a\n" * 50 + "> ```\n", [(0, "js", "a\n" * 50)]),
        ("<!--\n```php\na\n```\n-->\n", []),
        ("```a``` is a span\n", []),
    ],
)
def test_fences_are_found_where_a_reader_sees_them(text, found):
    assert [(block.lines.start, block.info, block.text) for block in fences(text)] == found


def test_document_past_the_limit_is_refused():
    with pytest.raises(Unverified, match="past the limit of 100,000 lines"):
        read_markdown("- a\n" * 100_001)


def test_heading_right_below_an_html_tag_is_found_and_one_in_a_comment_is_not():
    blocks = read_markdown("</details>\n## 1.1.0\n<!--\n## 1.0.0\n-->\n")
    assert [block.text for block in blocks if block.kind == "heading"] == ["1.1.0"]
