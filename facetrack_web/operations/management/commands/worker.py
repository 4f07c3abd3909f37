import argparse
import time
from typing import Any

from django.core.management import BaseCommand, CommandParser

from facetrack_web.celery_config import task_queues
from facetrack_web.operations.children import end_with_parent, until_interrupted
from facetrack_web.operations.workers import work_on, workers_for_all_queues


class Command(BaseCommand):
    help = "Run Celery workers for galleries, eigenspaces and videos. For use with REDIS_URL."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queue",
            choices=list(task_queues),
            help="work on this queue alone, in this process (default: a process for each queue)",
        )
        parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, queue: str | None, child: bool, **options: Any) -> None:
        if child:
            end_with_parent()
        if queue:
            return work_on(queue)
        with until_interrupted(), workers_for_all_queues():
            while True:
                time.sleep(3600)
