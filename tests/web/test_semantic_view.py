import pytest


def test_the_api_finds_concepts_and_facts(town, client):
    town.thread("bbs.test", "sorts", "求助", ["快速排序由霍尔提出。", "我不懂单向链表"], 1)
    assert client.get("/api/ontologies").json() == ["数据结构"]
    assert client.get("/api/semantic", params={"q": "线性表"}).json()["total"] == 1
    (fact,) = client.get("/api/facts", params={"subject": "算法"}).json()["facts"]
    assert (fact["object"], fact["source"]) == ("霍尔", "http://bbs.test/sorts")
    answer = client.get("/api/sparql", params={"query": "SELECT ?who { ?what :提出者 ?who }"}).json()
    assert answer["rows"] == [[{"text": "霍尔", "iri": "urn:webie:name:霍尔"}]]


@pytest.mark.parametrize("filters", [{"site": "bbs.test"}, {"since": "24h"}, {"topic": "求助"}])
def test_concepts_facts_and_sparql_keep_to_the_filters(town, client, filters):
    town.thread("bbs.test", "quick", "求助", ["快速排序由霍尔提出。"], 1)
    town.thread("news.test", "heap", "讲座", ["堆排序由威廉姆斯提出。"], 100)
    client.post("/api/topics", json={"name": "求助"})

    def found(**filters):
        rows = client.get("/api/sparql", params={"query": "SELECT ?who { ?what :提出者 ?who }"} | filters).json()[
            "rows"
        ]
        facts = client.get("/api/facts", params=filters).json()["facts"]
        concepts = client.get("/api/semantic", params={"q": "算法"} | filters).json()["total"]
        return sorted(row[0]["text"] for row in rows), sorted(fact["object"] for fact in facts), concepts

    assert found() == (["威廉姆斯", "霍尔"], ["威廉姆斯", "霍尔"], 2)
    assert found(**filters) == (["霍尔"], ["霍尔"], 1)
    assert found(site="other.test") == ([], [], 0)
    page = client.get("/semantic", params={"mode": "facts"} | filters).text
    assert ('id="filtered"' in page, "霍尔" in page, "威廉姆斯" in page) == (True, True, False)


def test_a_visitor_cannot_name_a_file(local_client, home):
    (path := home / "own.ttl").write_text("<urn:a> a <http://www.w3.org/2002/07/owl#Class> .")
    assert local_client.get("/api/semantic", params={"ontology": str(path)}).status_code == 400


def test_crawled_text_and_a_mistaken_query_stay_text(local_town, local_client):
    local_town.thread("bbs.test", "sorts", "<i>", ["快速排序由霍尔提出，<i>。"], 1)
    for asked in (
        {"q": "算法"},
        {"mode": "facts"},
        {"mode": "sparql", "query": "SELECT ?s { [] webie:sentence ?s }"},
        {"mode": "sparql", "query": "SELECT <i>"},
    ):
        page = local_client.get("/semantic", params=asked).text
        assert "&lt;i&gt;" in page
        assert "<i>" not in page


def test_from_a_concept_to_a_fact_to_its_post(local_town, browse):
    local_town.thread("bbs.test", "sorts", "排序的历史", ["快速排序由霍尔提出。"], 1)
    page = browse("/semantic")
    page.get_by_role("link", name="算法", exact=True).click()
    assert page.locator(".hit p mark").inner_text() == "快速排序"
    page.locator("aside").get_by_role("link", name="事实").click()
    page.get_by_role("link", name="排序的历史").click()
    page.locator("mark", has_text="霍尔").wait_for()
    assert "/posts/1" in page.url
