#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest: record.sh, with xfs on scsi_debug and btrfs on NVMe over loopback.

set -eu

for module in modules/*.ko; do
	if grep -qa name=scsi_debug "$module"; then
		busybox insmod "$module" dev_size_mb=320 lbpu=1
	else
		busybox insmod "$module"
	fi
done

mount -t configfs none /sys/kernel/config
target=/sys/kernel/config/nvmet
truncate -s 128M /tmp/nvme
mkdir -p $target/subsystems/test/namespaces/1 $target/ports/1
echo 1 >$target/subsystems/test/attr_allow_any_host
losetup -f --show /tmp/nvme >$target/subsystems/test/namespaces/1/device_path
echo 1 >$target/subsystems/test/namespaces/1/enable
echo loop >$target/ports/1/addr_trtype
ln -s $target/subsystems/test $target/ports/1/subsystems
echo transport=loop,nqn=test >/dev/nvme-fabrics

until [ -e /dev/sda ] && [ -e /dev/nvme0n1 ]; do
	sleep 0.2
done
mkfs.xfs -q -K /dev/sda
mkfs.btrfs -q -K /dev/nvme0n1 >/dev/null
exec "$(dirname "$0")/record.sh" /dev/sda:xfs /dev/nvme0n1:btrfs
