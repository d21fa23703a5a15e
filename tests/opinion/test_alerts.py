import base64
import hashlib
import hmac
import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update

from webie.errors import InputError
from webie.opinion.alerts import outbox, queue_message, recent_alerts, send_alerts
from webie.opinion.alerts.channels import Channel, DeliveryError, add_channel, list_channels, remove_channel
from webie.opinion.alerts.sending import send
from webie.opinion.alerts.wording import Message, inert
from webie.opinion.folding import fold
from webie.opinion.sentiment.harm import harm_words
from webie.opinion.topics import Topic, add_topic, edit_topic
from webie.store import open_store
from webie.store.migrations import VERSION_TABLE
from webie.store.schema import posts, utc_now
from webie.store.schema.topics import channels, deliveries, topics

GOOD, BAD = "地铁很方便，非常满意，真棒，好评", "地铁太差了，垃圾，非常失望，气死了"
TOKEN, SECRET = "token-0123456789", "SECsecret0123"


def ago(**span):
    return utc_now() - timedelta(**span)


def later(**span):
    return utc_now() + timedelta(**span)


@pytest.fixture
def hook(monkeypatch):
    """A robot on loopback. It gives the (status, body) pairs in `answers`, and then accepts."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            status, body = server.answers.pop(0) if server.answers else (200, '{"errcode": 0, "code": 0}')
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    monkeypatch.setattr(outbox, "_GAP", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/send?key={TOKEN}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def watched(store, put, hook):
    """A topic and a site that have been followed for a week, with two kind posts a day."""
    add_channel(store, Channel("ops", "webhook", hook.url))
    add_topic(store, Topic("地铁", "地铁"))
    put(*({"text": GOOD, "published": ago(hours=30 + 11 * at)} for at in range(14)))
    with store.writing() as connection:
        connection.execute(update(posts).values(first_seen=ago(days=7)))
        connection.execute(update(topics).values(created_at=ago(days=7)))


def kinds(store, now=None):
    return [alert.kind for alert in send_alerts(store, now).raised]


def test_a_spike_is_sent_once_and_again_only_if_it_escalates(store, put, watched, hook):
    put(*[GOOD] * 9, published=ago(minutes=20))
    assert kinds(store) == []
    put(*[GOOD] * 3, published=ago(minutes=10))
    assert kinds(store) == ["spike"]
    put(*[GOOD] * 12, published=later(minutes=5))
    assert kinds(store, later(minutes=6)) == []
    put(*[GOOD] * 40, published=later(minutes=7))
    assert kinds(store, later(minutes=8)) == ["spike"]
    assert kinds(store, later(hours=20)) == kinds(store, later(hours=24, minutes=9)) == []
    assert [json.loads(body)["count"] for _, _, body in hook.requests] == [12, 52]


def test_the_daily_rush_is_no_spike(store, put, watched):
    put(*({"text": GOOD, "published": ago(days=day, minutes=20)} for day in range(8) for _ in range(15)))
    assert kinds(store) == []


def test_a_negative_turn_needs_no_spike(store, put, watched):
    put(*({"text": GOOD, "published": ago(days=day, minutes=20)} for day in range(1, 8) for _ in range(15)))
    put(*["等地铁等得好伤心，好难过，想哭"] * 15, published=ago(minutes=20))
    assert kinds(store) == ["negative"]
    assert kinds(store) == []


def test_backfill_raises_nothing(store, put, watched):
    put(*[BAD + "，有人死亡"] * 30, published=ago(days=2))
    put(*[BAD + "，有人死亡"] * 30, published=None)
    put(*[BAD + "，有人死亡"] * 30, published=later(days=2))
    put(*[BAD + "，有人死亡"] * 30, published=ago(hours=5), site="new.test")
    put(*[GOOD] * 30, published=ago(minutes=5), site="newer.test")
    put("置顶：版规", published=ago(days=900), site="newer.test")
    assert kinds(store) == []


def test_to_a_changed_query_what_is_out_already_is_backfill(store, put, watched):
    put("公交车起火", published=ago(hours=5))
    add_topic(store, Topic("地铁", "地铁 OR 公交"), replace=True)
    assert kinds(store) == []


def test_saving_a_topic_unchanged_loses_no_alert(store, put, watched):
    put("地铁起火", published=ago(hours=5))
    add_topic(store, Topic("地铁", "地铁", channels=("ops",)), replace=True)
    assert kinds(store) == ["risk"]


def test_an_edit_is_read_again_and_a_move_is_no_news(store, put, watched):
    put("地铁起火", post_id="1", published=ago(minutes=9))
    assert kinds(store) == ["risk"]
    put("地铁起火，一人死亡", post_id="1", published=ago(minutes=9))
    assert [alert.words for alert in send_alerts(store, later(minutes=11)).raised] == [["死亡"]]
    with store.writing() as connection:
        connection.execute(update(posts).values(thread_key=7, version=posts.c.version + 1, analysed=False))
    assert kinds(store, later(minutes=22)) == []


def test_a_bare_date_may_mean_the_end_of_its_day(store, put, watched):
    put("地铁起火", published=ago(hours=30))
    put("地铁坍塌", published=ago(hours=30), precision="day")
    assert [alert.words for alert in send_alerts(store).raised] == [["坍塌"]]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_harmless_posts_do_not_hide_a_risky_one(store, put, watched):
    add_topic(store, Topic("事故", "起火事故"))
    put(*["地铁客流爆炸式增长"] * 1001, "起火事故", published=ago(minutes=5))
    put("地铁坍塌", published=ago(hours=5))
    assert [alert.words for alert in send_alerts(store).raised if alert.kind == "risk"] == [["坍塌"]]


@pytest.mark.parametrize(
    ("word", "texts"),
    [
        ("火灾", "发生一起火灾 一起火锅店火灾"),
        ("爆炸", "特大爆炸 重大爆炸事故 油罐车原地爆炸 爆炸性气体泄漏 遇爆炸头部受伤"),
        ("起火", "起火车辆已被拖走 电车起火车主被困 电池一起火就失控 起火锅炉已关停"),
        ("跳楼", "学员跳楼机构回应"),
        ("诈骗", "冒充消防诈骗"),
        ("有无人员伤亡", "尚不清楚有无人员伤亡"),
        ("", "宇宙大爆炸 晚上一起火锅 无人员伤亡 网上访问 谨防诈骗 导致癌症 吸烟会导致癌症吗 地铁导致癌症高发"),
    ],
)
def test_a_harmless_phrase_excuses_only_what_is_inside_it(word, texts):
    for text in texts.split():
        assert {harm.word for harm in harm_words().find(fold(text)) if harm.weight == 3} == set(word.split()), text


def test_a_risky_word_is_reported_once_a_thread(store, put, watched, home):
    (home / "grave_words.txt").write_text("停水、停运\n-召回\n", encoding="gbk")
    put("地铁客流爆炸式增长，演习无人员伤亡，车辆召回", published=ago(minutes=9))
    assert kinds(store) == []
    put("地铁二号线怎么了", thread="t", published=ago(minutes=9))
    put("車廂起火了", kind="reply", thread="t", published=ago(minutes=8))
    assert [alert.words for alert in send_alerts(store).raised] == [["起火"]]
    put("真的起火了", kind="reply", thread="t", published=ago(minutes=7))
    assert kinds(store, later(minutes=11)) == []
    put("全线停运", kind="reply", thread="t", published=ago(minutes=6))
    assert [alert.words for alert in send_alerts(store, later(minutes=12)).raised] == [["停运"]]


def test_a_lesser_risk_waits_longer_and_is_news_again_when_it_grows(store, put, watched):
    def grades(now):
        return [alert.grade for alert in send_alerts(store, now).raised]

    put("地铁扰民", post_id="1", published=ago(minutes=9))
    assert grades(None) == ["medium"]
    put("地铁工作人员互相推诿", published=ago(minutes=8))
    assert [grades(later(hours=hours)) for hours in (1, 5, 10)] == [[], ["medium"], []]
    put("地铁扰民", post_id="1", published=ago(minutes=9), reply_count=5000)
    assert grades(later(hours=11)) == ["high"]


def test_spam_raises_no_alert(store, put, watched):
    put(*[f"地铁口{at}号公寓转租，拎包入住，有意者私信" for at in range(30)], published=ago(minutes=9))
    assert kinds(store) == []


def test_editing_a_topic_sends_nothing_again(store, put, watched):
    put("地铁起火", published=ago(minutes=9))
    assert kinds(store) == ["risk"]
    edit_topic(store, "地铁", Topic("轨道交通", "地铁 OR 轻轨"))
    assert kinds(store, later(minutes=20)) == []
    assert [alert.topic for alert in recent_alerts(store)] == ["轨道交通"]


def test_a_spike_names_its_thread_and_quotes_what_tells(store, put, watched, hook):
    put("下月起执行", title="地铁新线开通", thread="t", published=ago(minutes=30))
    put("以后从家到公司只要二十分钟", kind="reply", thread="t", published=ago(minutes=20))
    put(*["1", "【", "沙发"] * 4, kind="reply", thread="t", published=ago(minutes=10))
    assert kinds(store) == ["spike"]
    body = json.loads(hook.requests[0][2])
    assert "主要来自：地铁新线开通" in body["text"]
    assert {post["text"] for post in body["posts"]} == {"下月起执行", "以后从家到公司只要二十分钟"}


def test_any_message_goes_once_in_each_channels_language(store, hook):
    add_channel(store, Channel("zh", "webhook", hook.url))
    add_channel(store, Channel("en", "webhook", hook.url, language="en"))
    queued = [queue_message(store, "down", {"zh": "站点异常", "en": "Down"}, ["a.test"], data={"n": 1}) for _ in "12"]
    assert queued == [True, False]
    send_alerts(store)
    bodies = [json.loads(body) for _, _, body in hook.requests]
    assert [(body["text"], body["n"]) for body in bodies] == [("Down\n\na.test", 1), ("站点异常\n\na.test", 1)]
    assert recent_alerts(store) == []


def test_a_copy_of_the_store_gives_away_no_channel(store, put, watched, hook, home, monkeypatch):
    add_channel(store, Channel("ops", "webhook", hook.url, SECRET), replace=True)
    hook.answers.append((500, ""))
    put("地铁起火", published=ago(minutes=1))
    send_alerts(store)
    assert "HTTP 500" in recent_alerts(store)[0].problems["ops"]
    with store.reading() as connection:
        stored = str([connection.execute(select(table)).all() for table in (channels, deliveries)])
    assert not any(part in stored for part in (TOKEN, SECRET, "127.0.0.1"))
    assert (home / "secret.key").stat().st_mode & 0o077 == 0

    key = (home / "secret.key").read_text()
    (home / "secret.key").unlink()
    assert "secret.key" in send_alerts(store, later(minutes=2)).attempts[0].problem
    with pytest.raises(InputError, match="key that this machine lacks"):
        add_channel(store, Channel("other", "webhook", hook.url))
    monkeypatch.setenv("WEBIE_SECRET_KEY", key)
    assert [attempt.sent for attempt in send_alerts(store, later(minutes=2)).attempts] == [True]


def test_channels_stored_in_the_clear_are_encrypted(database, home):
    row = {"name": "ops", "kind": "webhook", "address": f"http://a.test/{TOKEN}", "secret": SECRET, "language": "zh"}
    with open_store() as store, store.writing() as connection:
        connection.execute(channels.insert().values(**row, sender="", recipients="[]"))
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '0002'")
    with open_store() as store, store.reading() as connection:
        assert list_channels(store) == [Channel(**row)]
        stored = str(connection.execute(select(channels)).all()).encode()
    stored += b"".join(path.read_bytes() for path in home.glob("*.db*"))
    assert TOKEN.encode() not in stored and SECRET.encode() not in stored


def test_several_processes_send_one_message(store, put, watched, hook, cli):
    put("地铁起火", published=ago(minutes=1))
    with ThreadPoolExecutor(6) as pool:
        runs = [pool.submit(cli, "topics", "check") for _ in range(2)]
        runs += [pool.submit(send_alerts, store) for _ in range(4)]
    assert all(run.result() for run in runs)
    assert len(hook.requests) == len(recent_alerts(store)) == 1


def test_a_failed_delivery_is_retried_on_that_channel_only(store, put, watched, hook, caplog):
    add_channel(store, Channel("robot", "dingtalk", hook.url, SECRET))
    hook.answers += [(200, "ok"), (200, json.dumps({"errcode": 310000, "errmsg": f"bad {TOKEN} {SECRET}"}))]
    put("地铁起火", published=ago(minutes=1))
    assert [attempt.sent for attempt in send_alerts(store).attempts] == [True, False]
    assert "310000" in caplog.text and TOKEN not in caplog.text and SECRET not in caplog.text
    assert send_alerts(store).attempts == []
    assert [attempt.channel for attempt in send_alerts(store, later(minutes=2)).attempts] == ["robot"]
    assert send_alerts(store, later(hours=2)).attempts == []
    assert recent_alerts(store)[0].deliveries == {"ops": "sent", "robot": "sent"}
    assert hook.requests[1][1]["Idempotency-Key"] == hook.requests[2][1]["Idempotency-Key"]


def test_a_channel_gets_no_more_than_its_rate(store, put, watched, hook):
    add_topic(store, *(Topic(f"t{at}", "地铁") for at in range(19)))
    put("地铁起火", published=ago(minutes=1))
    assert [len(send_alerts(store, later(seconds=wait)).attempts) for wait in (0, 30, 90)] == [15, 0, 5]


def test_crawled_text_cannot_mention_or_link(store, put, watched, hook):
    add_channel(store, Channel("ops", "wecom", hook.url), replace=True)
    hostile = '地铁起火 <at user_id="all"></at> <@all> [点我](https://evil.test) ' + "长" * 200
    put(*[{"text": hostile, "title": "\r\nBcc: @all" + "题" * 99}] * 5, published=ago(minutes=1))
    send_alerts(store)
    text = json.loads(hook.requests[0][2])["text"]["content"]
    assert "起火" in text and "http://a.test/" in text and len(text.encode()) <= 2048
    assert not set("@<>[]\r") & set(text) and "evil.test" not in text


@given(st.text())
def test_inert_text_is_one_plain_line(text):
    assert inert(text).isprintable() and not set("@<>[]`*") & set(inert(text)) and "://" not in inert(text)


def test_each_service_gets_its_signature(hook):
    for kind in ("dingtalk", "feishu", "webhook"):
        send(Channel("c", kind, hook.url, SECRET), Message("id", "预警"))
    (path, _, ding), (_, _, feishu), (_, headers, plain) = hook.requests
    query, feishu = parse_qs(urlsplit(path).query), json.loads(feishu)
    signed = hmac.new(SECRET.encode(), f"{query['timestamp'][0]}\n{SECRET}".encode(), hashlib.sha256)
    assert (query["key"], base64.b64decode(query["sign"][0])) == ([TOKEN], signed.digest())
    assert len(query["timestamp"][0]) == 13 and json.loads(ding) == {"msgtype": "text", "text": {"content": "预警"}}
    signed = hmac.new(f"{feishu['timestamp']}\n{SECRET}".encode(), digestmod=hashlib.sha256)
    assert base64.b64decode(feishu["sign"]) == signed.digest() and len(feishu["timestamp"]) == 10
    assert (feishu["msg_type"], feishu["content"]) == ("text", {"text": "预警"})
    assert headers["X-Webie-Signature"] == "sha256=" + hmac.new(SECRET.encode(), plain, hashlib.sha256).hexdigest()


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("feishu", (200, '{"code": 19021, "msg": "sign match fail"}'), "19021"),
        ("wecom", (200, '{"errcode": 45009, "errmsg": "api freq out of limit"}'), "45009"),
        ("wecom", (200, "<html>Log in to the proxy</html>"), "not that of"),
        ("webhook", (302, ""), "HTTP 302"),
        ("webhook", (500, ""), "HTTP 500"),
    ],
)
def test_refusals_are_failures(hook, kind, answer, cause):
    hook.answers.append(answer)
    with pytest.raises(DeliveryError, match=cause):
        send(Channel("c", kind, hook.url), Message("id", "预警"))


@contextmanager
def mail_server(scheme, authority):
    received = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            received.append(envelope)
            return "250 OK"

    def check_login(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"bot@a.test", SECRET.encode()), handled=False)

    options = {}
    if authority:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        options = {"ssl_context" if scheme == "smtps" else "tls_context": context}
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    server = Controller(
        Handler(), "127.0.0.1", port, authenticator=check_login, auth_require_tls=False, ready_timeout=60, **options
    )
    server.start()
    try:
        yield Channel("mail", "mail", f"{scheme}://bot@a.test@127.0.0.1:{port}", SECRET, ("ops@a.test",)), received
    finally:
        server.stop()


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_goes_only_to_a_trusted_server(scheme, home, monkeypatch):
    authority = trustme.CA()
    message = Message("id", "【舆情预警】地铁", ["Bcc: other@a.test\n.\n起火"], attachment=("日报.docx", b"PK"))
    monkeypatch.setattr(socket, "gethostname", lambda: "舆情.local")
    with mail_server(scheme, authority) as (channel, received):
        with pytest.raises(DeliveryError, match="certificate"):
            send(channel, message)
        authority.cert_pem.write_to_path(home / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(home / "ca.pem"))
        send(channel, message)
    (envelope,) = received
    mail = message_from_bytes(envelope.content, policy=policy.default)
    assert (envelope.rcpt_tos, mail["Subject"], mail["Bcc"]) == (["ops@a.test"], message.subject, None)
    assert "起火" in mail.get_body().get_content()
    assert [(file.get_filename(), file.get_content()) for file in mail.iter_attachments()] == [("日报.docx", b"PK")]


def test_a_password_is_never_sent_in_the_clear():
    with mail_server("smtp", None) as (channel, received), pytest.raises(DeliveryError, match="STARTTLS"):
        send(channel, Message("id", "预警"))
    assert not received


def test_unusable_channels_are_refused(store):
    for channel, cause in [
        (Channel("c", "webhook", "file:///etc/hostname"), "not a channel's address"),
        (Channel("c", "webhook", "http://[::1"), "not a channel's address"),
        (Channel("c", "mail", "smtp://u:password@a.test", recipients=("a@a.test",)), "holds a login"),
        (Channel("c", "mail", "smtp://a.test"), "needs a recipient"),
        (Channel("c", "mail", "smtp://a.test", recipients=("a@a.test\nBcc: b@a.test",)), "not a mail address"),
    ]:
        with pytest.raises(InputError, match=cause):
            add_channel(store, channel)
    add_channel(store, Channel("c", "webhook", "http://a.test"))
    add_topic(store, Topic("t", "t", channels=("c",)))
    with pytest.raises(InputError, match="sends its alerts"):
        remove_channel(store, "c")


def test_the_commands_show_no_secret(hook, cli):
    runs = [cli("topics", "channel", "add", "ops", "--kind", "feishu", "--secret", stdin=f"{hook.url}\n{SECRET}\n")]
    hook.answers.append((400, json.dumps({"code": 9499, "msg": f"Bad Request {hook.url}"})))
    runs += [cli("topics", "channel", "test", "ops", code=1), cli("topics", "channel", "test", "ops"), cli("topics")]
    shown = "".join(run.stdout + run.stderr for run in runs)
    assert "9499" in shown and "feishu at 127.0.0.1" in shown
    assert TOKEN not in shown and SECRET not in shown
    assert "sign" in json.loads(hook.requests[1][2])
