"""A request for papers from PubMed, as the API and the command line take it."""

from typing import NamedTuple

from corpus.curator import Curator
from corpus.errors import Refusal
from ingest import submit
from ingest.models import Import
from ingest.pubmed import identifiers


class Order(NamedTuple):
    corpus: str
    query: str
    limit: int
    ids: str
    refresh: bool
    baseline: bool
    follow_every_days: int

    def submit(self, curator: Curator) -> Import:
        user, days = curator.user, self.follow_every_days
        if sum(map(bool, (self.query, self.ids, self.refresh, self.baseline))) != 1:
            raise Refusal("Ask for one of these: a query, ids, a refresh or the baseline.")
        if self.limit and not self.query:
            raise Refusal("A limit goes only with a query.")
        if self.baseline:
            corpus = submit.corpus_named(self.corpus or submit.BULK_CORPUS, user)
            return submit.from_pubmed(corpus, user, days, is_bulk=True)
        name = self.corpus or submit.DEFAULT_CORPUS
        if self.refresh:
            return submit.from_pubmed(curator.corpus(name), user, days)
        if self.query:
            query = submit.clean_query(self.query)
            return submit.submit_topic(
                query, self.limit, submit.corpus_named(name, user), user, days
            )
        pmids, dois = identifiers.parse(self.ids)
        job = submit.submit_list(pmids, dois, submit.corpus_named(name, user), user)
        if days:
            submit.keep_current(job.corpus, user, days)
        return job
