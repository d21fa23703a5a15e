import pytest

from webie.documents.model import Source
from webie.errors import InputError
from webie.text.files import read_text

TEXT = "网址,名称\r\nhttp://example.com/,迈克尔·乔丹\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030"])
def test_each_encoding_reads_alike(tmp_path, encoding):
    (tmp_path / "sites.csv").write_bytes(TEXT.encode(encoding))
    assert read_text(tmp_path / "sites.csv") == TEXT


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "张伟,李娜"),
        ("big5", "名稱,網址\n江城社區,http://example.com/"),
        ("cp1252", "Der Bürgermeister erklärte, die Bahnhöfe seien fertig."),
        ("utf-8", ""),
    ],
)
def test_a_short_file_in_a_local_encoding_is_read(tmp_path, encoding, text):
    (tmp_path / "notes.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "notes.txt") == text
    assert Source(text.encode(encoding), content_type="text/plain").decoded() == text


@pytest.mark.parametrize("name", ["missing.txt", "."])
def test_an_unreadable_file_is_named(name):
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        read_text(name)
