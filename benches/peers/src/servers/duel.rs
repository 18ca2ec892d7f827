//! Two sockets that play one match as quickly as they are allowed to.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

pub struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    pub async fn open(address: &str, path: &str, key: Option<&str>) -> Self {
        let mut request = format!("ws://{address}{path}").into_client_request().unwrap();
        if let Some(key) = key {
            request.headers_mut().insert("X-API-Key", key.parse().unwrap());
        }
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let config = WebSocketConfig::default().read_buffer_size(8192);
        Self(client_async_with_config(request, stream, Some(config)).await.unwrap().0)
    }

    pub async fn send(&mut self, text: String) {
        self.0.send(text.into()).await.unwrap();
    }

    pub async fn receive(&mut self) -> Utf8Bytes {
        loop {
            if let Message::Text(text) = self.0.next().await.unwrap().unwrap() {
                return text;
            }
        }
    }
}

/// What a seat makes of a message.
pub enum Cue {
    Move(String),
    Reply(String),
    Over,
    Nothing,
}

pub struct Duel {
    pub sockets: [Socket; 2],
    pub read: fn(seat: usize, message: &str) -> Cue,
}

impl Duel {
    /// Move `n` waits until `start + n * pace`. Returns how long after each move the next was asked
    /// for, or the end announced.
    pub async fn play(&mut self, start: Instant, pace: Duration) -> Vec<Duration> {
        let mut waits = Vec::new();
        let mut sent = None::<Instant>;
        let mut seats_told = 0;
        while seats_told < 2 {
            let [first, second] = &mut self.sockets;
            let (seat, message) = tokio::select! {
                message = first.receive() => (0, message),
                message = second.receive() => (1, message),
            };
            let cue = (self.read)(seat, &message);
            if let Cue::Move(_) | Cue::Over = cue {
                waits.extend(sent.take().map(|sent| sent.elapsed()));
            }
            match cue {
                Cue::Move(text) => {
                    if !pace.is_zero() {
                        sleep_until(start + pace * waits.len() as u32).await;
                    }
                    sent = Some(Instant::now());
                    self.sockets[seat].send(text).await;
                }
                Cue::Reply(text) => self.sockets[seat].send(text).await,
                Cue::Over => seats_told += 1,
                Cue::Nothing => {}
            }
        }
        waits
    }
}
