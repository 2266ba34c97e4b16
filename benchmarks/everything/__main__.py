import os
import sys
import tempfile

import django

# This process reads Django's URLs and commands, and must leave any real installation alone.
with tempfile.TemporaryDirectory() as empty:
    os.environ |= {"POIWEB_DATA_DIR": empty, "DJANGO_SETTINGS_MODULE": "poiweb.settings"}
    django.setup()

    from benchmarks.everything.cli import main

    sys.exit(main())
