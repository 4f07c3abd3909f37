"""Where the other apps hook in, so that this one need not import them."""

from django.dispatch import Signal

housekeeping = Signal()
"""Sent every few seconds from the Celery side. Receivers may run on several machines at once."""

erasing = Signal()
"""Sent with `person`, inside the transaction that deletes them, while their rows still exist.

Foreign keys take care of rows. A receiver returns the storage names of the files that must go with
them, or None. Those are deleted once the transaction has committed, even across a crash.
"""

exporting = Signal()
"""Sent with `person`. A receiver returns or yields (path in the archive, bytes) pairs."""
