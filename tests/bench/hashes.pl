# Hashes, substitutions and sorting, for about three seconds.
use strict;
use warnings;

my %text;
for my $round (1 .. 12) {
    for my $i (1 .. 100_000) {
        my $key = sprintf("key%d", $i * 7 % 50_021);
        $text{$key} .= "x";
        $text{$key} =~ s/x{3}/y/;
    }
    my @sorted = sort { $text{$a} cmp $text{$b} or $a cmp $b } keys %text;
    my $line = join(",", map { uc } @sorted);
}
