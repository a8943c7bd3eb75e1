"""Annotating files of any size as one job, on many cores."""

from lodlink.corpus.inputs import Expansions
from lodlink.corpus.job import Job
from lodlink.corpus.output import CorpusReport
from lodlink.corpus.run import annotate_corpus
from lodlink.documents.output import WriteOptions
from lodlink.documents.records import ReadOptions

__all__ = ["CorpusReport", "Expansions", "Job", "ReadOptions", "WriteOptions", "annotate_corpus"]
