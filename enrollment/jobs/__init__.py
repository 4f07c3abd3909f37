"""Background work whose whole state lives in a database row, so that no crash loses it.

    class Build(Job):
        def work(self, run: Run) -> None:
            for done, step in enumerate(steps):
                run.report(done / len(steps))   # cheap; raises Stopped if the job was cancelled
                ...
            with run.finishing():               # stores the results exactly once
                self.save(update_fields=[...])

    Build.objects.create().enqueue()

`work` may run again after a crash. It raises `Refusal` to fail with a message for the user.
"""

from enrollment.jobs.models import Job, Status
from enrollment.jobs.running import Run, Stopped, run_here

__all__ = ["Job", "Run", "Status", "Stopped", "run_here"]
