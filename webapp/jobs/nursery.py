"""Imported first, and only, by the process from which job children are forked.

That process imports the handlers once and does nothing else: it has no connection, no GPU and no
second thread, which is what makes it safe to fork.
"""

import gc
import os
import signal
import warnings

import django

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the worker's to handle.
warnings.simplefilter("ignore")  # Libraries' warnings quote the data that caused them.
gc.disable()  # Imports make no garbage, and each child switches it on again.
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # With more, version 0.3.30 can deadlock after a fork.
os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # The usual check leaves CUDA unusable after one.
django.setup()
