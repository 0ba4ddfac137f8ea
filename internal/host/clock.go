package host

import "time"

// A proposalClock limits the time that a strategy thinks between two proposals. It is paused while
// the evaluator works.
type proposalClock struct {
	timer   *time.Timer
	timeout time.Duration
	// left is the time that remained when the clock was last resumed.
	left    time.Duration
	resumed time.Time
}

func startProposalClock(timeout time.Duration, expired func()) *proposalClock {
	return &proposalClock{timer: time.AfterFunc(timeout, expired), timeout: timeout, left: timeout, resumed: time.Now()}
}

func (c *proposalClock) pause() {
	c.timer.Stop()
	c.left -= time.Since(c.resumed)
}

func (c *proposalClock) resume() {
	c.resumed = time.Now()
	c.timer.Reset(c.left)
}

// restart is resume with the full timeout.
func (c *proposalClock) restart() {
	c.left = c.timeout
	c.resume()
}

func (c *proposalClock) stop() { c.timer.Stop() }
