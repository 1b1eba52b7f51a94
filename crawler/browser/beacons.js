// Runs in the page's own world where trackers are blocked. A beacon has no answer to read, so it can bring no text,
// and each one would cost a request and often a connection.
Navigator.prototype.sendBeacon = new Proxy(Navigator.prototype.sendBeacon, { apply: () => true });
