"""The two forums that the released folder was crawled from, behind one proxy so that their addresses never change."""

from urllib.parse import urlsplit

from tests.support.site import Forum, Server


class Web(Server):
    """town.test has templates written for it; those of village.test were learned."""

    def __init__(self):
        super().__init__()
        self.forums = {"town.test": Forum(threads=4), "village.test": Forum(threads=14, replies=3)}
        for host, forum in self.forums.items():
            forum.http.server_close()
            forum.host, forum.url = host, f"http://{host}/"

    def answer(self, path):
        url = urlsplit(path)
        return self.forums[url.netloc].answer(url.path)
