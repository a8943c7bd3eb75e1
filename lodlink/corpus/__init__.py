"""Annotating files of any size as one job, on many cores."""

from lodlink.corpus.inputs import Expansions
from lodlink.corpus.job import Job
from lodlink.corpus.output import CorpusReport
from lodlink.corpus.run import annotate_corpus
from lodlink.documents.readers.records import ReadOptions
from lodlink.documents.writers.writer import WriteOptions

__all__ = ["CorpusReport", "Expansions", "Job", "ReadOptions", "WriteOptions", "annotate_corpus"]
