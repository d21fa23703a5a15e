"""What is timed. The order counts: the import fills the store that the later features read."""

from dataclasses import dataclass

SIZES = {"tiny": 0.1, "small": 1, "large": 10}  # the tiny input only warms a process up
URL = "http://site0.test/t/1"
QUERY = "酒店"


@dataclass(frozen=True)
class Feature:
    name: str
    input: str  # the small one
    call: str  # in calls.py
    command: str
    request: str | None = None  # a path, and after a space the file to post
    peer: str | None = None  # a module, for which calls.py has CALL_with_PEER
    home: str = "."


FEATURES = [
    Feature("Thread, by template", "200 posts", "templated", f"extract thread.html --url {URL}", peer="parsel"),
    Feature(
        "Many templates",
        "100 sites",
        "many_templates",
        f"extract ../../tiny/thread.html --url {URL}",
        home="many",
    ),
    Feature("Thread, no template", "200 posts", "thread", "extract thread.html --no-templates"),
    Feature("Article, no template", "0.5 MB", "article", "extract article.html --no-templates", peer="trafilatura"),
    Feature("Learning", "200 posts", "learn", "learn thread.html -o learned", "/api/editor/uploads thread.html"),
    Feature("Tables", "5,000 rows", "tables", "tables table.html -k 站号 -o table.csv", peer="pandas"),
    Feature("Records", "100 lots", "records", "records notice.html --format json"),
    Feature("Word", "1,000 paragraphs", "word", "extract report.docx"),
    Feature("PDF", "20 pages", "pdf", "extract report.pdf"),
    Feature("Annotation", "10,000 terms, 200 lines", "annotate", "ontology annotate terms.ttl lines.txt"),
    Feature("Triples", "200 lines", "triples", "ontology triples duie.owl lines.txt"),
    Feature("Sentiment", "2,000 texts", "sentiment", "sentiment label < comments.txt"),
    Feature("Extract and store", "200 posts", "store", "extract ../thread.html --store", home="page"),
    Feature("The same page again", "200 posts", "store", "extract ../thread.html --store", home="page"),
    Feature("Import, one author and title", "2,000 rows", "import_alike", "import ../alike.csv", home="alike"),
    Feature("Import", "2,000 rows", "import_posts", "import posts.csv"),
    Feature("Index, label and link reposts", "2,000 posts", "analyse", "search --limit 0"),
    Feature("Export", "2,000 posts", "export", "export -o out.csv"),
    Feature("Search", "2,000 posts", "search", f"search {QUERY}", f"/api/search?q={QUERY}"),
    Feature("Trends", "2,000 posts", "trends", f"trends {QUERY}", f"/api/trend?q={QUERY}"),
    Feature("Events", "2,000 posts", "events", "events", "/api/events"),
    Feature("Report", "2,000 posts", "report", "report --since 30d", "/brief/preview?since=30d"),
]
