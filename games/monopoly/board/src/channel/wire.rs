//! A line of the IRC protocol.

pub(crate) struct Command<'a> {
    /// The nick, or the server, that it comes from.
    pub(crate) sender: &'a str,
    pub(crate) name: &'a str,
    pub(crate) parameters: Vec<&'a str>,
}

impl<'a> Command<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let line = if line.starts_with('@') { line.split_once(' ')?.1 } else { line };
        let (source, line) = match line.strip_prefix(':') {
            Some(line) => line.split_once(' ')?,
            None => ("", line),
        };
        let (words, last) =
            line.split_once(" :").map_or((line, None), |(it, last)| (it, Some(last)));
        let mut words = words.split(' ').filter(|word| !word.is_empty());
        let sender = source.split(['!', '@']).next()?;
        let name = words.next()?;
        Some(Self { sender, name, parameters: words.chain(last).collect() })
    }
}
