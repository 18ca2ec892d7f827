//! The seccomp filters: the system calls by which a program could reach the network, leave a note
//! that outlasts it, or touch another process.

use std::collections::BTreeMap;

use landlock::ABI;
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, Gt, Lt, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, Error, SeccompAction, SeccompCmpArgLen, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch, apply_filter, sock_filter,
};

use crate::grants::Confinement;

/// The calls from this number on (Linux 6.5 and later, and x32) have not been reviewed. They fail as
/// they would on an older kernel.
const FIRST_UNREVIEWED_CALL: u32 = 451;
const F_SET_RW_HINT: c_int = 1036;
const F_SETOWN_EX: c_int = 15;
const IOPRIO_WHO_PROCESS: c_int = 1;

/// These report success and do nothing, so that the warden can kill all of a program at once.
const NEW_GROUPS: &[c_long] = &[SYS_setpgid, SYS_setsid];
/// So do these, outside a jail. Landlock does not cover a file's mode, owner and times, where a program
/// could keep notes, but honest programs set them whenever they copy a file.
const FILE_ATTRIBUTES: &[c_long] =
    &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat];
#[cfg(target_arch = "x86_64")]
const FILE_ATTRIBUTES_OLD_FORMS: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const FILE_ATTRIBUTES_OLD_FORMS: &[c_long] = &[];

/// These fail as if the kernel lacked them, so that libraries use older calls. A filter cannot see
/// what they are asked to do, or they hold memory that the warden cannot count.
const MISSING: &[c_long] =
    &[SYS_clone3, SYS_io_uring_setup, SYS_openat2, SYS_memfd_create, SYS_memfd_secret];

const FORBIDDEN: &[&[c_long]] = &[
    // Storage that outlasts a process.
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr],
    &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr],
    &[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl],
    &[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink],
    &[SYS_add_key, SYS_request_key, SYS_keyctl],
    // Ways to watch what others do.
    &[SYS_inotify_add_watch, SYS_fanotify_init, SYS_perf_event_open, SYS_syslog, SYS_bpf],
    // Parts of the kernel that no game needs, and that exploits often do.
    &[SYS_unshare, SYS_setns, SYS_userfaultfd, SYS_ptrace],
];

/// A call is refused if all the conditions of any one of its rules hold, or if it has no rules.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;
/// An argument's index, and a comparison with a value.
type Condition = (u8, SeccompCmpOp, c_int);

pub(super) fn check_support() -> Result<(), String> {
    architecture().map_err(|error| error.to_string())?;
    let mode = rustix::thread::secure_computing_mode();
    mode.map(drop).map_err(|_| "its kernel has no seccomp".into())
}

fn architecture() -> Result<TargetArch, BackendError> {
    std::env::consts::ARCH.try_into()
}

pub(super) fn restrict(landlock: ABI, confinement: &Confinement) -> Result<(), Error> {
    let always = |calls: &[c_long]| calls.iter().map(|&call| (call, Vec::new())).collect::<Rules>();
    let mut forbidden = always(&FORBIDDEN.concat());
    let conditional =
        [sockets(landlock, confinement.network), other_processes(landlock), files(landlock)];
    for (call, conditions) in conditional.into_iter().flatten() {
        let rules = forbidden.entry(call).or_default();
        if !conditions.is_empty() {
            rules.push(rule(conditions)?);
        }
    }
    apply_filter(&refuse_unreviewed_calls())?;
    let ignored = match confinement.jail {
        // A jail has no file that outlasts it and can be changed, and compilers need to set modes.
        Some(_) => [NEW_GROUPS, &[SYS_sched_setaffinity]].concat(),
        None => [NEW_GROUPS, FILE_ATTRIBUTES, FILE_ATTRIBUTES_OLD_FORMS].concat(),
    };
    answer(always(&ignored), 0)?;
    answer(always(MISSING), ENOSYS)?;
    answer(forbidden, EPERM)
}

fn sockets(landlock: ABI, has_network: bool) -> Vec<(c_long, Vec<Condition>)> {
    // Before version 9, Landlock would let a Unix socket reach any service, such as Docker's.
    let has_unix_sockets = landlock >= ABI::V9;
    let families = [(AF_UNIX, has_unix_sockets), (AF_INET, has_network), (AF_INET6, has_network)];
    let allowed = families.into_iter().filter(|&(_, is_allowed)| is_allowed);
    let mut rules = vec![(SYS_socket, allowed.map(|(family, _)| (0, Ne, family)).collect())];
    rules.push((SYS_socketpair, vec![(0, Ne, AF_UNIX)]));
    if !has_unix_sockets {
        // One of a pair of datagram sockets can still send to any address.
        rules.extend(
            [SOCK_DGRAM, SOCK_RAW].map(|kind| (SYS_socketpair, vec![(1, MaskedEq(0xf), kind)])),
        );
    }
    rules
}

fn other_processes(landlock: ABI) -> Vec<(c_long, Vec<Condition>)> {
    let itself = std::process::id() as c_int;
    let is_another = |argument| vec![(argument, Ne, 0), (argument, Ne, itself)];
    let mut by_process_id = vec![
        SYS_prlimit64,
        SYS_sched_setaffinity,
        SYS_sched_setattr,
        SYS_sched_setparam,
        SYS_sched_setscheduler,
    ];
    let mut rules = vec![
        (SYS_setpriority, vec![(0, Ne, PRIO_PROCESS as c_int)]),
        (SYS_setpriority, is_another(1)),
        (SYS_ioprio_set, vec![(0, Ne, IOPRIO_WHO_PROCESS)]),
        (SYS_ioprio_set, is_another(1)),
        (SYS_clone, vec![(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER)]),
    ];
    // Before version 6, Landlock cannot tell a program's own children from other processes.
    if landlock < ABI::V6 {
        by_process_id.extend([
            SYS_kill,
            SYS_tkill,
            SYS_tgkill,
            SYS_rt_sigqueueinfo,
            SYS_rt_tgsigqueueinfo,
        ]);
        rules.push((SYS_pidfd_send_signal, Vec::new()));
        rules.extend([F_SETOWN, F_SETOWN_EX].map(|command| (SYS_fcntl, vec![(1, Eq, command)])));
    }
    rules.extend(by_process_id.into_iter().map(|call| (call, is_another(0))));
    rules
}

fn files(landlock: ABI) -> Vec<(c_long, Vec<Condition>)> {
    // Only the requests for pipes and terminals pass. Others set a file's flags.
    let mut rules = vec![(SYS_ioctl, vec![(1, Lt, 0x5400)]), (SYS_ioctl, vec![(1, Gt, 0x54ff)])];
    // A lease makes whoever opens the file wait, and a hint stays with the file.
    let commands = [F_SETLEASE, F_NOTIFY, F_SET_RW_HINT];
    rules.extend(commands.map(|command| (SYS_fcntl, vec![(1, Eq, command)])));
    // Before version 3, Landlock lets a file be truncated without being opened for writing.
    if landlock < ABI::V3 {
        rules.push((SYS_truncate, Vec::new()));
        for mode in [O_RDONLY, O_RDWR | O_WRONLY] {
            let flags = |argument| vec![(argument, MaskedEq((O_TRUNC | 3) as u64), O_TRUNC | mode)];
            rules.push((SYS_openat, flags(2)));
            #[cfg(target_arch = "x86_64")]
            rules.push((SYS_open, flags(1)));
        }
    }
    rules
}

fn rule(conditions: Vec<Condition>) -> Result<SeccompRule, BackendError> {
    // The kernel reads only the low half of these arguments, so the filter must not look at more.
    let condition = |(argument, comparison, value): Condition| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)
}

/// Makes the calls that `rules` match return `errno`. The filter kills a process that makes a call of
/// another architecture.
fn answer(rules: Rules, errno: c_int) -> Result<(), Error> {
    let refusal = SeccompAction::Errno(errno as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, architecture()?)?;
    apply_filter(&BpfProgram::try_from(filter)?)
}

/// seccompiler cannot match a range of calls, so this filter is written out.
fn refuse_unreviewed_calls() -> [sock_filter; 4] {
    let instruction = |code: u32, skip_if_false, k| sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_if_false,
        k,
    };
    [
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, std::mem::offset_of!(seccomp_data, nr) as u32),
        instruction(BPF_JMP | BPF_JGE | BPF_K, 1, FIRST_UNREVIEWED_CALL),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ALLOW),
    ]
}
