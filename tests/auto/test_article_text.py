import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.auto.article import Credits, credits_in, finish_article, read_byline, trim_text
from webie.model import Post

BODY = (
    "市园林局昨天宣布，滨江公园将从下月起全天免费开放，夜间照明同步延长到十一点，沿途还将新增十二处饮水点和三座公厕。"
)


@pytest.mark.parametrize(
    ("line", "author", "source"),
    [
        ("2024-05-09 14:45 来源：江城日报 作者：张三 点击：12", "张三", "江城日报"),
        ("来源:江城日报作者:张三编辑:李四", "张三", "江城日报"),
        ("作者：本报记者 王 芳", "王芳", None),
        ("文｜张三 编辑｜李四", "张三", None),
        ("本报记者 张三 李四 北京报道", "张三 李四", None),
        ("文/图 张三", "张三", None),
        ("作者：宣传处 张三", "张三", None),
        ("本报记者 张三 江城报道", "张三", None),
        ("通讯员 张三", "张三", None),
        ("摄影：王五 编辑：李四", None, None),
        ("记者手记", None, None),
        ("By Ann Lee, Senior Reporter | May 9, 2024", "Ann Lee", None),
        ("By Ann Lee and Minh Le on May 9", "Ann Lee and Minh Le", None),
        ("By Ann Lee Tuesday, Aug. 17, 2010", "Ann Lee", None),
        ("By The Associated Press", "The Associated Press", None),
        ("By the time it ended", None, None),
        ("Von Eva Berg und Jan Roth, Berlin", "Eva Berg und Jan Roth", None),
        ("Автор: Анна Белова", "Анна Белова", None),
        ("김민수 기자", "김민수", None),
    ],
)
def test_byline(line, author, source):
    assert read_byline(line) == Credits(author, source)


@pytest.mark.parametrize(
    ("text", "author"),
    [
        (f"江城网5月9日电（记者张三）{BODY}", "张三"),
        (f"{BODY}（总台记者 张三 李四）", "张三 李四"),
        (f"{BODY}（张三）\n责任编辑：李四", "张三"),
        (f"{BODY}\n采写：见习记者 张三", "张三"),
        (f"江城网5月9日电 (张三 李四){BODY}", "张三 李四"),
        (f"本报讯 记者 张三 通讯员 李四 {BODY}", "张三"),
        (f"本报5月9日电 记者张三从园林局获悉，{BODY}", "张三"),
        (f"本报讯 记者于昨日从园林局获悉，{BODY}", None),
        (f"（文/江城网 张三）{BODY}", "张三"),
        (f"江城娱乐讯（小麦/文 李四/图）{BODY}", "小麦"),
        (f"（江城社記者張三豐台北9日電）{BODY}", "張三豐"),
        (f"{BODY}本报记者 张三 文/摄", "张三"),
        (f"{BODY}（小麦）", "小麦"),
        (f"{BODY}\n（张三）", "张三"),
        (f"{BODY}\n【记者】张三", "张三"),
        (f"{BODY}\n摄影记者 张三", None),
        (f"{BODY}（全文完）", None),
        (f"{BODY}（如下图）", None),
        (f"本报讯 记者张三报道：{BODY}", "张三"),
        (f"{BODY}（姚峰 上海报道）", "姚峰"),
        (f"张三/文\n{BODY}", "张三"),
        (f"□ 张三\n{BODY}", "张三"),
        (f"记者 | 张三\n{BODY}", "张三"),
        (f"{BODY}（完）", None),
        (f"{BODY}（江城网）", None),
        (f"{BODY}（记者 王五 摄）", None),
    ],
)
def test_dateline_and_sign_off(text, author):
    assert credits_in(text).author == author


@pytest.mark.parametrize(
    "text",
    [
        f"公园免费开放\n2024-05-09 14:45 来源：江城日报\n原标题：公园不收费了\n{BODY}",
        f"{BODY}\n（责任编辑：李四）\n免责声明：本文仅代表作者个人观点。",
        f"{BODY}\n编辑 李四 校对 王五\n监 制：赵六\n【评论】【打印】【关闭】",
        f"{BODY}（责编：李四、王五）",
        f"{BODY}返回首页，查看更多",
        f"广告\n{BODY}\n相关阅读：另一条新闻",
        f"{BODY}\n相关新闻\n另一条新闻",
    ],
)
def test_cleaning_leaves_the_article(text):
    assert trim_text(text, "公园免费开放") == BODY


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY}\n律师说，使用音乐之前必须得到版权所有者的许可。",
        f"{BODY}\n声明称，公司将配合调查。",
        f"{BODY}\n网友评论\n{BODY}\n{BODY}",
        "Copyright law has not kept up with the way that people share music, the judge said.",
    ],
)
def test_cleaning_keeps_prose_that_only_sounds_like_a_notice(text):
    assert trim_text(text) == text


def test_finishing_a_templated_article_fills_only_missing_credits():
    post = Post(
        kind="article", title="公园免费开放", author="王五", text=f"公园免费开放\n（记者 张三）{BODY}\n来源：江城日报"
    )
    finish_article(post)
    assert (post.author, post.source, post.text) == ("王五", "江城日报", f"（记者 张三）{BODY}")


@given(
    st.lists(
        st.sampled_from(["作者", "：", "来源", "记者", "By", " ", "张三", "Ann", "（", "）", "\n", "|", "1", "。"])
    )
)
def test_credits_are_never_blank(pieces):
    credits = credits_in("".join(pieces))
    assert all(name is None or name.strip() == name != "" for name in (credits.author, credits.source))


@pytest.mark.parametrize(
    ("line", "author"),
    [
        ("作者∶张三", "张三"),
        ("作者：张三，李四", "张三 李四"),
        ("作者：Kevin 译者：张三", "Kevin"),
        ("撰文：张三出版：2024-05-09", "张三"),
        ("文/江城财经专栏作家 张三", "张三"),
        ("通讯员 李四 记者 张三", "张三"),
        ("记者 张三/文 李四/摄", "张三"),
        ("江城网记者Ann Lee报导", "Ann Lee"),
        ("國際中心張三／綜合報導", "張三"),
        ("江城科技 张三 5月9日报道", "张三"),
        ("亚当·史密斯（Adam Smith）/文", "亚当·史密斯"),
        ("By Ann Lee1", "Ann Lee"),
    ],
)
def test_rarer_bylines(line, author):
    assert read_byline(line).author == author


@pytest.mark.parametrize(
    ("before", "after", "author"),
    [
        ("江城网5月9日消息（小五）", "", "小五"),
        ("江城网记者张三5月9日报道：", "", "张三"),
        ("江城讯 记者张三 ", "", "张三"),
        ("", "江城晚报/江城新闻记者 张三", "张三"),
        ("", " 张三/文", "张三"),
        ("", "（张三）（完）", "张三"),
        ("", "（办公室 张三）", "张三"),
        ("", "（作者张三系江城大学教授）", "张三"),
        ("", "（编译 张三）", "张三"),
        ("", "（作者系江城大学教授）", None),
        ("", "（责任编辑 张三）", None),
        ("", "记者从园林局获悉", None),
    ],
)
def test_rarer_datelines_and_sign_offs(before, after, author):
    assert credits_in(f"{before}{BODY}\n{BODY}{after}").author == author


@pytest.mark.parametrize("line", ["5/6 首页 上一页 3 4 5 6 下一页", "- END -", "微信编辑：李四", "本文转自：江城网"])
def test_a_pager_or_a_closing_credit_is_no_text(line):
    assert trim_text(f"{BODY}\n{line}") == BODY


@pytest.mark.parametrize(
    ("line", "is_dropped"),
    [
        ("2024-03-05 14:02 浏览 358", True),
        ("2024年3月5日 | 本地", True),
        ("发布时间：2024年3月5日 14:02", True),
        ("活动时间：2024年3月5日（周二）上午7:50", False),
        ("活动时间：2024年3月5日 8:00-11:30", False),
        ("Expires: Sat, 16 Oct 2010 21:01:51 GMT", False),
        ("2024年3月5日", False),
        ("2024年3月5日 14:02大桥恢复通行。", False),
    ],
)
def test_a_dateline_above_the_text_is_dropped(line, is_dropped):
    body = "记者从市交通运输局获悉，地铁三号线北延段将于下个月开通。"
    assert trim_text(f"{line}\n{body}") == (body if is_dropped else f"{line}\n{body}")
