"""Celery looks here for this app's tasks."""

from enrollment.jobs.dispatch import run_next_job

__all__ = ["run_next_job"]
