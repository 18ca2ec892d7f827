//! Rate limits, as token buckets.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How many seconds' worth of a rate per second may be used at once.
const BURST_SECONDS: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Allowance {
    per_second: f64,
    most: f64,
    left: f64,
    as_of: Instant,
}

impl Allowance {
    pub fn per_second(count: NonZeroU32) -> Self {
        let per_second = f64::from(count.get());
        Self::full(per_second, per_second * BURST_SECONDS)
    }

    pub(crate) fn per_hour(count: NonZeroU32) -> Self {
        Self::full(f64::from(count.get()) / 3600.0, count.get().into())
    }

    fn full(per_second: f64, most: f64) -> Self {
        Self { per_second, most, left: most, as_of: Instant::now() }
    }

    pub(crate) fn earn(&mut self, count: u32) {
        let passed = std::mem::replace(&mut self.as_of, Instant::now()).elapsed();
        self.left =
            (self.left + f64::from(count) + passed.as_secs_f64() * self.per_second).min(self.most);
    }

    /// Uses `count`, or says how long it is until that can be done.
    pub fn spend(&mut self, count: u32) -> Result<(), Duration> {
        self.earn(0);
        let count = f64::from(count).min(self.most);
        if self.left < count {
            return Err(Duration::from_secs_f64((count - self.left) / self.per_second));
        }
        self.left -= count;
        Ok(())
    }
}

/// An allowance for each address.
pub(crate) struct Allowances {
    fresh: Allowance,
    used: Mutex<HashMap<IpAddr, Allowance>>,
}

impl Allowances {
    pub(crate) fn new(fresh: Allowance) -> Self {
        Self { fresh, used: Mutex::default() }
    }

    pub(crate) fn spend(&self, address: IpAddr) -> Result<(), Duration> {
        let mut used = self.used.lock();
        if used.len() == used.capacity() {
            used.retain(|_, allowance| {
                allowance.earn(0);
                allowance.left < allowance.most
            });
            let kept = used.len();
            used.reserve(kept + 1);
        }
        used.entry(address_prefix(address)).or_insert(self.fresh).spend(1)
    }
}

/// One user has a whole /64 of IPv6 addresses.
pub(crate) fn address_prefix(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_prefix_has_its_own_allowance() {
        let allowances = Allowances::new(Allowance::per_hour(NonZeroU32::MIN));
        let spend = |address: &str| allowances.spend(address.parse().unwrap()).is_ok();
        assert!(spend("192.0.2.1") && !spend("::ffff:192.0.2.1") && spend("192.0.2.2"));
        assert!(spend("2001:db8::1") && !spend("2001:db8::2") && spend("2001:db8:0:1::1"));
        assert!((0..200).all(|host| spend(&format!("198.51.100.{host}"))) && !spend("192.0.2.1"));
    }
}
