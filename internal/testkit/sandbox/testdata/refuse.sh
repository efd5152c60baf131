#!/bin/sh
echo "No real tool runs in an offline test." >&2
exit 1
