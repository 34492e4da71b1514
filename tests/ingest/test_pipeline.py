import itertools
import shutil

import numpy as np
import pytest

from biotext.encoders import MINILM
from biotext.encoders.transformer import Source, TransformerEncoder, prepare
from biotext.errors import Unavailable
from corpus import engines, health, stages, vectors, vocabulary
from corpus.models import Paper, Stage
from corpus.progress import problems, progress
from ingest import pipeline, stage_models
from ingest.work import Batch
from search import index
from tests.samples import PAPERS, VOCAB, article, jsonl, vocabulary_file, xml


def done(library):
    state = progress(library.scope())
    return state.annotated.done, state.pooled, state.encoded.done


def test_work_goes_up_to_the_stage_asked_for(library):
    library.add(xml(*PAPERS))
    assert library.results("tau").notes == [
        "6 of 6 papers are not annotated yet.",
        "6 of 6 papers are not encoded yet.",
    ]
    library.process("annotated")
    assert done(library) == (6, 0, 0)
    library.process("encoded")
    assert done(library) == (6, 0, 6)


def test_a_failed_download_holds_up_only_its_stage(library, settings, web_server, tmp_path):
    converted = prepare(Source(MINILM), settings.MODELS_DIR)
    settings.MODELS_DIR, settings.DOWNLOADS = tmp_path / "models", None
    shutil.copytree(converted, settings.MODELS_DIR / converted.name)
    settings.MESH_URL = web_server.url
    settings.HGNC_URL, settings.HPO_URL = (web_server.url + name for name in ("/hgnc", "/hp.obo"))
    web_server.answer = lambda path, form: (200, "<html>Moved</html>", "text/html")

    library.add(xml(*PAPERS))
    assert library.process() == {Stage.ANNOTATED}
    assert done(library) == (0, 0, 6)
    assert library.search("aspirin")[0] == "103"
    assert "MeSH could not be downloaded" in problems(with_causes=True)[0]
    assert web_server.url not in problems(with_causes=False)[0]
    assert health.resting() == {Stage.ANNOTATED}

    web_server.answer = vocabulary_file
    assert not library.process()
    assert (done(library), problems(True)) == ((6, 0, 6), [])
    web_server.requests.clear()
    library.add(xml(article(7)), until="annotated")
    assert web_server.requests == []


@pytest.mark.parametrize("content", [None, "<html/>", "<DescriptorRecordSet><Desc"])
def test_a_downloads_folder_is_never_bypassed(library, settings, web_server, tmp_path, content):
    settings.DOWNLOADS, settings.MESH_URL = tmp_path, web_server.url
    if content:
        (tmp_path / "desc2026.gz").write_text(content)
    with pytest.raises(Unavailable, match="MeSH file"):
        stage_models.adopt(Stage.ANNOTATED)
    assert web_server.requests == []


def test_a_failed_update_leaves_a_working_vocabulary_alone(filled, settings):
    settings.DOWNLOADS = None
    with pytest.raises(Unavailable):
        stage_models.adopt(Stage.ANNOTATED, refresh=True)
    assert health.failing() == set()


def test_a_damaged_lexicon_is_copied_again(library, settings, tmp_path):
    settings.MODELS_DIR = tmp_path / "models"
    library.add(xml(*PAPERS), until="annotated")
    assert library.search("heart attack") == ["103"]
    [names] = settings.MODELS_DIR.glob("vocabulary-*/names.marisa")
    names.unlink()
    vocabulary.open_lexicon.cache_clear()
    assert library.search("heart attack") == ["103"]


def test_a_new_vocabulary_redoes_only_annotation(filled, settings, tmp_path):
    settings.DOWNLOADS = shutil.copytree(VOCAB, tmp_path / "vocab")
    stage_models.adopt(Stage.ANNOTATED)
    assert done(filled) == (6, 0, 6)
    path = settings.DOWNLOADS / "desc2026.xml"
    path.write_text(path.read_text().replace("Heart Attack", "Angina"))
    stage_models.adopt(Stage.ANNOTATED)
    assert done(filled) == (0, 0, 6)
    filled.process()
    assert "MESH:D009203" in [m.concept for m in filled.paper(104).annotation.mentions]


def test_a_new_encoder_redoes_only_encoding_and_is_remembered(filled, settings):
    settings.ENCODER = str(filled.file("2 2\naspirin 1 0\npill 1 0.1\n"))
    assert filled.search("cardiac ischemia")[0] == "103"
    stage_models.adopt(Stage.ENCODED)
    assert done(filled) == (6, 0, 0)
    assert index.catch_up().vectors is None
    settings.ENCODER = ""
    filled.process()
    assert filled.search("pill") == ["103"]


def test_a_missing_encoder_leaves_keyword_search(filled, settings):
    settings.ENCODER = str(path := filled.file("1 2\naspirin 1 0\n"))
    stage_models.adopt(Stage.ENCODED)
    filled.process()
    path.write_text("damaged")
    engines.cached_encoder.cache_clear()
    results = filled.results("aspirin")
    assert results.hits[0].paper.citation.pmid == "103"
    assert "ranked by words alone" in results.notes[0]


def test_work_on_an_outdated_text_is_dropped(library):
    library.add(xml(article(1, "Before")))
    batch = Batch([library.paper(1).id])
    library.add(xml(article(1, "After", revised=2025)))
    batch.save_vectors(np.ones((1, 4), np.float32), 9, encoded_with=9)
    assert Paper.objects.get().encoded_with == 0


def test_a_large_library_is_sampled_then_pooled_then_encoded_newest_first(
    library, settings, monkeypatch
):
    settings.POOL_SAMPLE = 40
    monkeypatch.setattr(TransformerEncoder, "batch_size", 20)
    subjects = ["stroke", "asthma", "malaria", "diabetes", "melanoma", "epilepsy", "gout", "acne"]
    groups = ["children", "mice", "women", "smokers", "athletes"]
    mix = itertools.product(["Treatment of", "Genetics of"], subjects, groups)
    papers = [
        {"_id": n, "title": "{} {} in {}".format(*w), "year": 1900 + n} for n, w in enumerate(mix)
    ]
    library.add(jsonl(*papers), until="annotated")
    for _ in range(3):
        pipeline.run_step(Stage.ENCODED, set())
    assert done(library) == (80, 40, 40)

    space = stages.active_id(Stage.ENCODED)
    waiting = list(stages.pending(Stage.ENCODED).order_by("year").values_list("pk", flat=True))
    pooled = vectors.load(waiting, space)
    hits = library.results("skin cancer").hits
    assert {hit.paper.id for hit in hits if "melanoma" in hit.paper.citation.title} & set(waiting)

    pipeline.run_step(Stage.ENCODED, set())
    assert set(stages.pending(Stage.ENCODED).values_list("pk", flat=True)) == set(waiting[:20])
    library.process()
    assert done(library) == (80, 0, 80)
    own = vectors.load(waiting, space)
    assert 0.8 < np.mean([pooled[pk] @ own[pk] for pk in waiting]) < 0.999

    library.add(jsonl({"title": "Asthma in divers"}), until="annotated")
    assert done(library) == (81, 1, 80)
