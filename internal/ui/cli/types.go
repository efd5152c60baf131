package cli

import urfave "github.com/urfave/cli/v2"

// The types that a command is written with.
type (
	// Command is a command, or a group of them.
	Command = urfave.Command
	// Context is one run of a command, with the values of its flags.
	Context = urfave.Context
	// Flag is any of the flags below.
	Flag = urfave.Flag
	// BoolFlag is a switch.
	BoolFlag = urfave.BoolFlag
	// IntFlag takes a number.
	IntFlag = urfave.IntFlag
	// DurationFlag takes a duration.
	DurationFlag = urfave.DurationFlag
	// StringFlag takes one text.
	StringFlag = urfave.StringFlag
	// StringSliceFlag may be repeated.
	StringSliceFlag = urfave.StringSliceFlag
	// GenericFlag parses its own value.
	GenericFlag = urfave.GenericFlag
)
