"""Playing every certain move on boards whose layout is known. Start at `deducer.py`."""
