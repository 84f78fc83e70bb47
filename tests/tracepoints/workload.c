// SPDX-License-Identifier: GPL-2.0
/*
 * A little of everything, to make many kinds of tracepoint fire while ftrace is on.
 * One static program, because loading others would bury those events in page faults.
 *
 * usage: workload [DEVICE:FILESYSTEM]...
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACING_ON	"/sys/kernel/tracing/tracing_on"
#define MOUNT_POINT	"/tmp/mnt"
#define PAGE		4096

#define must(call) ({ long result = (long)(call); if (result < 0) err(1, "%s", #call); result; })

static _Alignas(PAGE) char block[16 * PAGE];

static void put(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY));

	must(write(fd, text, strlen(text)));
	close(fd);
}

static void one_file(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_len = 10 };
	int fd = must(open("dir/file", O_RDWR | O_CREAT, 0600));
	char *map;

	must(write(fd, block, sizeof(block)));
	must(fsync(fd));
	must(fallocate(fd, 0, sizeof(block), sizeof(block)));
	must(fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, PAGE, PAGE));
	/* Not every filesystem has these. */
	fallocate(fd, FALLOC_FL_ZERO_RANGE, 4 * PAGE, PAGE);
	fallocate(fd, FALLOC_FL_COLLAPSE_RANGE, 6 * PAGE, PAGE);
	fallocate(fd, FALLOC_FL_INSERT_RANGE, 6 * PAGE, PAGE);
	must(fcntl(fd, F_SETLK, &lock));
	must(flock(fd, LOCK_EX));
	must(fcntl(fd, F_SETLEASE, F_WRLCK));
	must(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	must(pread(fd, block, sizeof(block), 0));

	map = (char *)must(mmap(NULL, sizeof(block), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
	map[0] = map[8 * PAGE] + 1;
	must(msync(map, sizeof(block), MS_SYNC));
	munmap(map, sizeof(block));
	must(ftruncate(fd, 3 * PAGE));
	close(fd);

	fd = must(open("dir/file", O_RDWR | O_DIRECT));
	must(pwrite(fd, block, PAGE, 8 * PAGE));
	must(pread(fd, block, PAGE, 0));
	must(syncfs(fd));
	close(fd);
}

static void files(char *device)
{
	const char *type = strrchr(device, ':') + 1;

	*strrchr(device, ':') = '\0';
	mkdir(MOUNT_POINT, 0700);
	must(mount(device, MOUNT_POINT, type, 0, NULL));
	must(chdir(MOUNT_POINT));
	must(mkdir("dir", 0700));
	one_file();
	must(symlink("file", "dir/link"));
	must(rename("dir/file", "dir/other"));
	must(unlink("dir/link"));
	must(unlink("dir/other"));
	must(rmdir("dir"));
	sync();
	must(chdir("/"));
	must(umount(MOUNT_POINT));
}

static void memory(void)
{
	char *map = (char *)must(mmap(NULL, 64 * PAGE, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	memset(map, 1, 64 * PAGE);
	must(mprotect(map, PAGE, PROT_READ));
	must(madvise(map + PAGE, 8 * PAGE, MADV_DONTNEED));
	must(munmap(map, 64 * PAGE));
	put("/proc/self/oom_score_adj", "1");
}

static void on_signal(int number)
{
}

static void processes(char *self)
{
	cpu_set_t cpus;
	pid_t child;

	must(prctl(PR_SET_NAME, "mixed workload"));
	child = must(fork());
	if (!child)
		must(execl(self, self, "--pause", NULL));
	usleep(30000);
	must(kill(child, SIGSTOP));
	must(waitpid(child, NULL, WUNTRACED));
	must(kill(child, SIGKILL));
	must(waitpid(child, NULL, 0));

	for (int cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu--;) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		must(sched_setaffinity(0, sizeof(cpus), &cpus));
	}
}

static void timers(void)
{
	struct itimerval alarm = { .it_value.tv_usec = 10000 };
	struct itimerspec timer = { .it_value.tv_nsec = 1000000 };
	int fd = must(timerfd_create(CLOCK_MONOTONIC, 0));
	sigset_t signals, before;

	signal(SIGALRM, on_signal);
	sigemptyset(&signals);
	sigaddset(&signals, SIGALRM);
	sigprocmask(SIG_BLOCK, &signals, &before);
	must(setitimer(ITIMER_REAL, &alarm, NULL));
	sigsuspend(&before);

	must(timerfd_settime(fd, 0, &timer, NULL));
	must(read(fd, block, 8));
	close(fd);
}

static void network(int family, int type)
{
	struct sockaddr_in v4 = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct sockaddr *address = family == AF_INET ? (void *)&v4 : (void *)&v6;
	socklen_t size = family == AF_INET ? sizeof(v4) : sizeof(v6);
	int server = socket(family, type, 0), client, peer = server;

	if (server < 0 && family == AF_INET6)
		return;
	must(bind(server, address, size));
	must(getsockname(server, address, &size));
	if (type == SOCK_STREAM)
		must(listen(server, 1));
	client = must(socket(family, type, 0));
	must(connect(client, address, size));
	if (type == SOCK_STREAM)
		peer = must(accept(server, NULL, NULL));
	must(write(client, block, 1000));
	must(read(peer, block, 1000));
	close(client);
	close(peer);
	close(server);

	/* Nobody listens any more, so this is refused. */
	client = must(socket(family, type, 0));
	if (!connect(client, address, size))
		send(client, block, 1, MSG_NOSIGNAL);
	close(client);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--pause"))
		return pause();

	put(TRACING_ON, "1");
	for (int i = 1; i < argc; i++)
		files(argv[i]);
	memory();
	processes(argv[0]);
	timers();
	network(AF_INET, SOCK_STREAM);
	network(AF_INET, SOCK_DGRAM);
	network(AF_INET6, SOCK_STREAM);
	network(AF_INET6, SOCK_DGRAM);
	put(TRACING_ON, "0");
	return 0;
}
