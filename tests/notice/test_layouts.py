"""The ways in which notices lay out their values. A field expected as None must be absent."""

import pytest

from webie import extract_record


def lines(text):
    return "".join(f"<p>{line}</p>" for line in text.split("¶"))


def table(*rows):
    def cell(text):
        text, _, spans = text.partition("@")
        return f"<td {spans}>{text}</td>"

    return "<table>" + "".join(f"<tr>{''.join(map(cell, row.split('|')))}</tr>" for row in rows) + "</table>"


def check(page, domain, **expected):
    record = extract_record(page)
    expected = {name.replace("_", "."): value for name, value in expected.items()}
    assert record.domain == domain
    assert {name: record.fields.get(name) for name in expected} == expected
    return record


def test_official_tender_format():
    page = "<h1>青川县图书馆书架采购项目竞争性磋商公告</h1>" + lines(
        "一、项目基本情况¶项目编号：QC-2024-07（招标文件编号：A12）¶项目名称：青川县图书馆书架采购项目¶"
        "预算金额：35.500000 万元（人民币）¶四、响应文件提交¶截止时间：2024年05月06日 09点00分（北京时间）¶"
        "五、开启¶时间：2024年05月06日 09点30分（北京时间）¶地点：三楼开标室¶1.采购人信息¶名 称：青川县图书馆¶"
        "联系方式：王老师 0839-1234567¶2.采购代理机构信息¶名 称：四川远山招标代理有限公司¶联系方式：028-87654321¶"
        "3.项目联系方式¶电 话：028-11112222"
    )
    check(
        page,
        "tender",
        项目编号="QC-2024-07",
        预算金额="35.500000万元",
        开标时间="2024年05月06日 09点30分",
        开标地点="三楼开标室",
        采购人="青川县图书馆",
        采购人_电话="0839-1234567",
        代理机构="四川远山招标代理有限公司",
        代理机构_电话="028-87654321",
    )


def test_several_pairs_in_one_leaf():
    page = lines(
        "成交公告¶一、项目编号：K-881 二、项目名称：食堂改造工程 三、中标（成交）信息 供应商名称：江北建筑有限公司 "
        "供应商地址：江北路1号 中标（成交）金额：88.6（万元） 1.采购人信息 名称：江北中学 地址：学府路2号 "
        "2.采购代理机构信息 名称：正大咨询有限公司"
    )
    check(
        page,
        "award",
        项目编号="K-881",
        项目名称="食堂改造工程",
        中标人="江北建筑有限公司",
        中标金额="88.6（万元）",
        采购人="江北中学",
        采购人_地址="学府路2号",
        代理机构="正大咨询有限公司",
    )


def test_pairs_run_together_without_spaces():
    page = lines("招标公告¶项目名称：河道清淤工程项目编号：HD2024-3招标人：东港镇人民政府联系电话：0571-88881234")
    check(
        page,
        "tender",
        项目名称="河道清淤工程",
        项目编号="HD2024-3",
        采购人="东港镇人民政府",
        采购人_电话="0571-88881234",
    )


@pytest.mark.parametrize("in_table", [False, True])
def test_contacts_side_by_side(in_table):
    rows = ["招 标 人：东港镇人民政府|招标代理机构：正大咨询有限公司", "电 话：0571-11112222|电 话：0571-33334444"]
    contacts = table(*rows) if in_table else lines("¶".join(rows).replace("|", "&nbsp; &nbsp;"))
    page = lines("河道清淤工程招标公告¶招标编号：HD-3") + contacts
    check(page, "tender", 项目名称="河道清淤工程", 采购人_电话="0571-11112222", 代理机构_电话="0571-33334444")


def test_values_inside_sentences():
    page = lines(
        "招标公告¶正大咨询有限公司受<u>东港镇卫生院</u>的委托，就彩超设备采购项目（编号：ZD-9）进行公开招标，预算为80万元。¶"
        "本项目定于2024年6月3日上午9时30分在镇政府会议室公开开标。"
    )
    check(
        page,
        "tender",
        项目名称="彩超设备采购项目",
        项目编号="ZD-9",
        采购人="东港镇卫生院",
        代理机构="正大咨询有限公司",
        预算金额="80万元",
        开标时间="2024年6月3日上午9时30分",
    )


def test_standard_works_tender():
    page = lines(
        "1.招标条件¶本招标项目 <u>南湖大桥加固工程</u>（项目名称）已由 市发改委 以 发改〔2024〕3号 批准建设，"
        "项目业主为 南湖交通投资集团有限公司 ，招标人为 南湖交通投资集团有限公司 ，委托代理机构为 正大咨询有限公司 。¶"
        "2.1 建设地点：南湖区¶2.2 计划工期：90日历天¶"
        "5.1 投标文件递交的截止时间（投标截止时间，下同）为2024年6月9日9时30分。"
    )
    check(
        page,
        "tender",
        项目名称="南湖大桥加固工程",
        采购人="南湖交通投资集团有限公司",
        代理机构="正大咨询有限公司",
        投标截止时间="2024年6月9日9时30分",
        开标时间=None,
    )


def test_form_with_owners_down_the_side():
    page = "<h2>中标结果公示</h2>" + table(
        "工程名称@colspan=2|南湖大桥加固工程@colspan=3",
        "招标人@rowspan=2|名称|南湖区交通局|联系电话|0573-11112222",
        "地址|中山路1号|联系人|",
        "代理机构|名称|正大咨询有限公司|联系电话|0573-33334444",
        "中标单位@colspan=2|江北建筑有限公司|中标价（万元）|120.5",
        "开标日期@colspan=2||项目经理|李明",
    )
    record = check(
        page,
        "award",
        项目名称="南湖大桥加固工程",
        采购人="南湖区交通局",
        采购人_地址="中山路1号",
        代理机构_电话="0573-33334444",
        中标人="江北建筑有限公司",
        开标时间=None,
    )
    assert (record.typed["中标金额"], record.extras["项目经理"]) == (1_205_000, "李明")


ACROSS = table("排名|投标人名称|投标报价（元）|工期", "2|乙建设有限公司|200|90天", "1|甲建设有限公司|100|80天")
DOWN = table("|第一中标候选人|第二中标候选人", "单位名称|甲建设有限公司|乙建设有限公司", "投标报价（元）|100|200")
NAMED_ROWS = table("中标候选人|单位名称|报价（元）", "第一名|甲建设有限公司|100", "第二名|乙建设有限公司|200")
BLOCKS = table(
    "第一中标候选人@rowspan=2|单位名称|甲建设有限公司",
    "投标报价|100",
    "第二中标候选人@rowspan=2|单位名称|乙建设有限公司",
    "投标报价|200",
)
FORM = table("第一中标候选人|甲建设有限公司|投标报价|100", "第二中标候选人|乙建设有限公司|投标报价|200")
PLAIN_ROWS = table("第一名|甲建设有限公司|100", "第二名|乙建设有限公司|200").replace(
    "<table>", "<table><tr><td></td><td>投标单位</td><td>投标总价</td></tr>"
)
TEXT = lines(
    "第一中标候选人：甲建设有限公司，投标报价：100，工期：80天；¶第二中标候选人：乙建设有限公司，投标报价：200"
)
UNRANKED = table("中标候选人|总价（元）|工期", "甲建设有限公司|100|80天", "乙建设有限公司|200|90天")
BOXES = "".join(
    f"<div>{''.join(f'<div>{cell}</div>' for cell in row.split())}</div>"
    for row in (
        "序号 中标供应商名称 中标供应商地址 中标金额(元)",
        "1 甲建设有限公司 江北路1号 100",
        "2 乙建设有限公司 江南路2号 200",
    )
)


@pytest.mark.parametrize(
    "ranking", [ACROSS, DOWN, NAMED_ROWS, BLOCKS, FORM, PLAIN_ROWS, TEXT, UNRANKED, BOXES], ids=range(9)
)
def test_first_candidate_wins_with_its_own_price(ranking):
    page = lines("南湖大桥加固工程中标候选人公示¶招标人：南湖区交通局") + ranking
    record = check(page, "award", 项目名称="南湖大桥加固工程", 中标人="甲建设有限公司", 中标金额="100")
    assert len(record.groups) == 2


def test_winners_price_among_all_bids_and_past_work():
    page = (
        lines("南湖大桥加固工程评标结果公示¶招标编号：NH-1")
        + table("序号|投标单位|投标报价（元）", "1|乙建设有限公司|200", "2|甲建设有限公司|100")
        + lines("中标人：甲建设有限公司¶中标人类似业绩")
        + table("项目名称|建设单位|中标金额", "旧桥工程|北湖区交通局|999")
    )
    check(page, "award", 项目名称="南湖大桥加固工程", 中标人="甲建设有限公司", 中标金额="100", 采购人=None)


def test_lots_stay_grouped_and_the_budget_is_the_total():
    page = (
        lines("教学设备采购公告¶项目编号：JX-5")
        + table("包号|包名称|预算金额（万元）", "A|投影仪|30", "B|课桌椅|20")
        + lines("预算总金额：人民币伍拾万元整（¥500,000.00）")
    )
    record = check(page, "tender", 预算金额="¥500,000.00")
    lots = [(lot["标段"].text, lot["标项名称"].text, lot["预算金额"].typed) for lot in record.groups]
    assert lots == [("A", "投影仪", 300_000), ("B", "课桌椅", 200_000)]


def test_lots_in_running_text():
    page = lines(
        "教学设备中标公告¶项目编号：JX-5¶包号：1¶中标供应商：甲科技有限公司¶中标金额：30万元¶包号：2¶"
        "中标供应商：乙家具有限公司¶中标金额：20万元¶代理服务费金额：0.5万元"
    )
    lots = [[value.text for value in lot.values()] for lot in extract_record(page).groups]
    assert lots == [["1", "甲科技有限公司", "30万元"], ["2", "乙家具有限公司", "20万元"]]


def test_rates_blanks_and_references_are_no_values():
    page = lines(
        "监理服务中标公示¶项目编号：/¶招标人：（盖章）¶代理机构：详见附件¶中标人：甲监理有限公司¶中标价：下浮 12.5%¶"
        "开标时间：同投标截止时间¶工程名称：大桥监理服务"
    )
    check(page, "award", 项目编号=None, 采购人=None, 代理机构=None, 中标金额=None, 开标时间=None)


def test_hidden_scripted_and_recommended_text_is_ignored():
    page = (
        '<p style="display:none">项目编号：X-1</p><script>"项目编号：X-2"</script>'
        + lines("绿化工程招标公告¶项目编号：<span>LH</span><span>-3</span>¶招标人：东港镇人民政府")
        + "<div><h3>相关公告</h3><p>预算金额：9万元</p></div>"
    )
    check(page, "tender", 项目编号="LH-3", 预算金额=None)


DUTIES = "<h3>职位描述</h3><div><p>1、负责后台开发；</p><p>2、两年以上开发经验，硕士优先。</p></div>"
OTHER_JOBS = (
    "<div><h3>相似职位</h3><p>测试工程师</p><p>8-9K</p><p>成都 1-3年 大专 招9人</p><p>别家科技有限公司</p></div>"
)
JOB_HEADS = [
    "<h1>后端工程师</h1><b>杭州</b> <b>1-1.5<i>万</i><i>/月</i></b><p>远山科技有限公司</p>"
    + "<div><a href=/s>申请职位</a></div>" * 6
    + "<div><span>3-5年</span><span>本科</span><span>招<b>2</b>人</span></div>",
    "<h1>后端工程师</h1><strong>1-1.5万/月</strong><p><a href=/c>远山科技有限公司</a> <a href=/d>查看所有职位</a></p>"
    "<p>杭州&nbsp;&nbsp;<span>|</span>&nbsp;&nbsp;3-5年&nbsp;&nbsp;<span>|</span>本科<span>|</span>招2人|05-12发布</p>",
    "<h3>后端工程师</h3><div><span>1-1.5万/月</span><ul><li><a href=/h>杭州</a><li>3-5年<li>本科<li>招2人</ul></div>"
    "<div><a href=/c>远山科技有限公司</a></div>",
    "<div>远山科技有限公司</div><div>后端工程师<span>1-1.5万/月</span></div>"
    "<p><span>/杭州 /</span><span>3-5年 /</span><span>本科 /</span><span>招2人</span></p>",
    "<h1>后端工程师</h1><h2>远山科技有限公司</h2><ul><li><span>职位月薪：</span><strong>1-1.5万/月&nbsp;</strong>"
    "<li><span>工作地点：</span><a href=/h>杭州</a><li>工作经验：3-5年<li>最低学历：本科<li>招聘人数：2人</ul>",
    "<dl><dt>职位名称<dd>后端工程师<dt>用人单位<dd>远山科技有限公司<dt>月薪<dd>1-1.5万/月<dt>工作城市<dd>杭州"
    "<dt>经验要求<dd>3-5年<dt>学历要求<dd>本科<dt>需求人数<dd>2人</dl>",
    lines(
        "【招聘岗位】后端工程师¶【招聘单位】远山科技有限公司¶【薪资】1-1.5万/月 【地点】杭州¶"
        "经验：3-5年 学历：本科 人数：2人"
    ),
    "<h1>远山科技有限公司2024年招聘简章</h1>"
    + table("岗位|人数|学历|工作年限|月薪|工作地点", "后端工程师|2人|本科|3-5年|1-1.5万/月|杭州"),
    table(
        "后端工程师@colspan=3",
        "工作地点：杭州|招聘人数：2人|学历：本科",
        "薪资：1-1.5万/月|经验：3-5年|公司：远山科技有限公司",
    ),
]


@pytest.mark.parametrize("head", JOB_HEADS, ids=range(len(JOB_HEADS)))
def test_job_ads(head):
    menu = "<div><span>北京</span> <a href=/>[切换城市]</a></div>"
    menu += "<ul><li><a href=/1>首页</a><li><a href=/2>校园招聘</a></ul>"
    check(
        menu + head + DUTIES + OTHER_JOBS,
        "job",
        职位名称="后端工程师",
        公司名称="远山科技有限公司",
        工作地点="杭州",
        薪资="1-1.5万/月",
        工作经验="3-5年",
        学历="本科",
        招聘人数="2人",
        岗位职责="1、负责后台开发；\n2、两年以上开发经验，硕士优先。",
    )


def test_job_in_prose_takes_nothing_from_other_jobs():
    page = "<title>后端工程师招聘_远山科技招聘-某某直聘</title><h1>后端工程师</h1>" + DUTIES + OTHER_JOBS
    check(page, "job", 职位名称="后端工程师", 公司名称="远山科技", 工作经验="两年以上", 薪资=None, 招聘人数=None)


def test_positions_under_headings_stay_grouped():
    page = "<h1>诚聘英才</h1>" + "".join(
        f"<h3>{name}</h3>" + lines(f"招聘人数：{count}人¶学历：大专¶岗位职责：¶{duty}")
        for name, count, duty in (("销售经理", 2, "开拓市场"), ("会计", 1, "记账"))
    )
    positions = [
        [each[name].text for name in ("职位名称", "招聘人数", "岗位职责")] for each in extract_record(page).groups
    ]
    assert positions == [["销售经理", "2人", "开拓市场"], ["会计", "1人", "记账"]]


@pytest.mark.parametrize(
    "page",
    [
        "",
        "<h1>Weather</h1><p>Location: Paris</p>",
        "<h1>我市规范公开招标</h1>" + lines("发布时间：2024-01-02 来源：日报¶记者获悉，招标人应当依法发布招标公告。"),
        "<h1>春季招聘会举行</h1>" + lines("时间：2024-03-02¶地点：杭州¶现场提供岗位三千个，月薪5000元的岗位最受欢迎。"),
        "<title>招标公告</title><ul>" + "<li><a href=/1>某工程招标公告</a> 2024-01-02" * 9 + "</ul>",
    ],
)
def test_other_pages_are_of_no_domain(page):
    record = extract_record(page)
    assert (record.domain, record.fields) == (None, {})


AWARD = "<h1>江城中学食堂改造工程中标结果公告</h1>" + lines("项目编号：JC-01¶招标人：江城中学")
TENDER = AWARD.replace("中标结果", "招标")
WINNER, LOSER = "远山建设有限公司", "近水工程有限公司"


@pytest.mark.parametrize(
    "body",
    [
        table("排名|投标商名称|制造商|报价", f"2|{LOSER}|{LOSER}|90元", f"1|{WINNER}|{LOSER}|125元"),
        table("供应商名称|报价|是否中标", f"{LOSER}|90元|否", f"{WINNER}|125元|是"),
        table("供应商名称|报价|评审结果", f"{LOSER}|90元|未中标", f"{WINNER}|125元|中标"),
        table("名次|1|2", f"投标人名称|{WINNER}|{LOSER}", "投标报价|125元|90元"),
        table("包号@rowspan=2|中标供应商@colspan=2|中标金额@rowspan=2", "名称|地址", f"1|{WINNER}|江城路|125元"),
        lines(f"成交金额100万元至500万元的部分，费率1.1%。¶经评审，{WINNER}以125元的价格中标。"),
    ],
)
def test_winner_among_bidders(body):
    check(AWARD + body, "award", 中标人=WINNER, 中标金额="125元")


@pytest.mark.parametrize(
    "body",
    [
        table("包号|名称|预算金额", "1|设备|50万元", "2|家具|30万元", "合计@colspan=2|80万元"),
        lines("标项一：¶预算金额：50万元¶标项二：¶预算金额：30万元¶预算总金额：80万元"),
    ],
)
def test_budget_is_the_total_even_when_it_comes_last(body):
    check(TENDER + body, "tender", 预算金额="80万元")


def test_owners_down_the_side_of_a_form():
    form = table(
        "招标人@rowspan=2|名称|江城中学", "地址|江城路", "代理机构@rowspan=2|名称|大地招标有限公司", "地址|大地路"
    )
    check(TENDER + form, "tender", 采购人_地址="江城路", 代理机构="大地招标有限公司", 代理机构_地址="大地路")


def test_past_work_in_a_form_does_not_name_the_project():
    page = "<h1>中标人公告</h1>" + lines("根据招标文件的规定，江城中学的食堂改造工程的评标工作已经结束。")
    page += table(f"中标人名称|{WINNER}", "企业类似业绩@colspan=2", "项目名称|康养院新建工程")
    check(page, "award", 项目名称="食堂改造工程", 采购人="江城中学")


def test_a_hidden_panel_fills_gaps_only_if_it_is_about_this_notice():
    panel = table("项目编号|JC-01", "采购单位|别处小学", "开标时间|2024年05月06日 09:30")
    page = f'{TENDER}<div style="display:none">{panel}</div>'
    check(page, "tender", 采购人="江城中学", 开标时间="2024年05月06日 09:30")
    check(page.replace(">JC-01", ">XY-99"), "tender", 开标时间=None)


def test_a_list_of_notices_is_no_notice():
    entries = (f"<li><a href=/{n}>第{n}中学招标公告</a><p>项目编号：JC-0{n} 采购人：第{n}中学" for n in range(6))
    check("<title>招标公告</title><ul>" + "".join(entries), None)
    jobs = [f"<a href=/{n}>工程师{n}</a>|8000-9000|本科" for n in range(6)]
    check("<title>招聘信息</title>" + table("职位名称|月薪|学历", *jobs), None)
    own = table("职位名称|月薪|学历", *(f"工程师{n}|8000-9000|本科" for n in range(6)))
    assert len(check("<title>招聘信息</title>" + own, "job").groups) == 6
    facts = "<span>北京</span> <span>本科</span> <span>3-5年</span> <span>11-30k</span>"
    unlabelled = (f"<li><a href=/{n}>{n}工程师</a><p>{facts}<p>远山科技有限公司" for n in "甲乙丙丁戊")
    check("<title>招聘</title><ul>" + "".join(unlabelled), None)


@pytest.mark.parametrize(
    ("budget", "yuan"),
    [
        ("包1：50万元；包2：30万元；合计80万元", 800_000),
        ("包1：50万元；包2：30万元；合计：80万元", 800_000),
        ("一标段50万元，二标段30万元，共计80万元", 800_000),
        ("¶包1：50万元¶包2：30万元¶合计：80万元", 800_000),
        ("50万元，共计3个包", 500_000),
        ("50万元；最高限价：包1：20万元；包2：25万元；合计45万元", 500_000),
    ],
)
def test_a_total_after_its_lots(budget, yuan):
    page = "<h1>管材采购招标公告</h1>" + lines(f"项目编号：GC-007¶采购人：江北区水务局¶预算金额：{budget}")
    assert extract_record(page).typed["预算金额"] == yuan
