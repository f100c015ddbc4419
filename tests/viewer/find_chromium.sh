#!/usr/bin/env bash
# Print the path of the browser that the viewer's tests drive: $CHROMIUM, or one on the PATH.
# With --install, root on Debian gets it installed first.
find_it() { command -v "${CHROMIUM:-chromium}" chromium-browser google-chrome | head -n 1 | grep .; }

find_it && exit
if [ "${1:-}" = --install ] && [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    {
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
    } > /dev/null
    find_it && exit
fi
echo "The viewer's tests need Chromium: run 'sudo apt-get install chromium', or set CHROMIUM to its path." >&2
exit 1
