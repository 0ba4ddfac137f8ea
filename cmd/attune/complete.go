package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/strategies"
)

// complete tells the shell's completion the values of a command's flags.
func complete(cmd *cobra.Command) *cobra.Command {
	for flag, values := range map[string][]string{"strategy": strategies.Names(), "strategies": strategies.Names(), "without": cache.TierNames()} {
		if cmd.Flags().Lookup(flag) == nil {
			continue
		}
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
			earlier := typed[:strings.LastIndex(typed, ",")+1]
			for _, value := range values {
				if strings.HasPrefix(earlier+value, typed) && !slices.Contains(strings.Split(earlier, ","), value) {
					offers = append(offers, earlier+value)
				}
			}
			// With no offer, the shell goes on to files, such as a plugin.
			return offers, cobra.ShellCompDirectiveDefault
		}))
	}
	return cmd
}
