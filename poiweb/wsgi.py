import gc
import sys
import threading
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import FileResponse

# Each query hands the interpreter to another thread. With Python's 5 ms for getting it back, a
# transaction of ten queries would keep all other writers waiting for 50 ms.
sys.setswitchinterval(0.0005)
# A list of a thousand functions makes tens of thousands of objects. Looking for cycles after every
# 700 would double the time of one such request in ten.
gc.set_threshold(20_000)
# Each block of a download waits for the interpreter too, and Django's are of 4 kB.
FileResponse.block_size = 1024**2
application = get_wsgi_application()
# Load every view now, so that no visitor waits for it.
import_module(settings.ROOT_URLCONF)
gc.freeze()  # or else each full collection walks all those modules, while visitors wait
threading.Thread(target=import_module("poiweb.warming").keep_warm, daemon=True).start()
