// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/seq_file.h>
#include <linux/uio.h>

#include "observe.h"

/* kernel_read() turns debugfs down, but the files of both are sequential ones. */
static const char *read_text(struct kunit *test, const char *fs_name, const char *path)
{
	struct kvec text = { kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL), PAGE_SIZE - 1 };
	struct file_system_type *fs = get_fs_type(fs_name);
	struct vfsmount *mount;
	struct kiocb request;
	struct iov_iter into;
	struct file *file;
	ssize_t length;

	if (!fs)
		kunit_skip(test, "the kernel has no %s", fs_name);
	KUNIT_ASSERT_NOT_NULL(test, text.iov_base);
	mount = vfs_kern_mount(fs, SB_KERNMOUNT, fs_name, NULL);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mount);
	file = file_open_root_mnt(mount, path, O_RDONLY, 0);
	if (IS_ERR(file)) {
		mntput(mount);
		return NO_FILE;
	}

	init_sync_kiocb(&request, file);
	iov_iter_kvec(&into, ITER_DEST, &text, 1, text.iov_len);
	length = seq_read_iter(&request, &into);
	__fput_sync(file);
	mntput(mount);
	KUNIT_ASSERT_GT(test, length, 0);
	KUNIT_EXPECT_EQ(test, ((char *)text.iov_base)[length - 1], '\n');
	return strim(text.iov_base);
}

const char *sysfs_text(struct kunit *test, const char *pmu, const char *file)
{
	char path[128];

	snprintf(path, sizeof(path), "bus/event_source/devices/%s/%s", pmu, file);
	return read_text(test, "sysfs", path);
}

const char *debugfs_text(struct kunit *test, const char *pmu)
{
	char path[64];

	snprintf(path, sizeof(path), "armpmu/%s", pmu);
	return read_text(test, "debugfs", path);
}

struct kmsg_dump_iter log_mark(void)
{
	struct kmsg_dump_iter mark;

	kmsg_dump_rewind(&mark);
	mark.cur_seq = mark.next_seq;
	return mark;
}

unsigned int log_count(struct kmsg_dump_iter mark, const char *text)
{
	unsigned int count = 0;
	char line[256];
	size_t length;

	while (kmsg_dump_get_line(&mark, false, line, sizeof(line), &length))
		count += !!strnstr(line, text, length);
	return count;
}
