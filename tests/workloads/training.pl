# Trains a profile of perl on other work than mixed.pl's: a report from a made-up log, and edit distances.
sub least { my $least = shift; for (@_) { $least = $_ if $_ < $least } $least }

sub distance {
    my ($from, $to) = map { [split //] } @_;
    my @above = 0 .. @$to;
    for my $i (1 .. @$from) {
        my @row = $i;
        push @row, least($above[$_] + 1, $row[-1] + 1, $above[$_ - 1] + ($from->[$i - 1] ne $to->[$_ - 1])) for 1 .. @$to;
        @above = @row;
    }
    return $above[-1];
}

my @log = map { sprintf 'user%d /page/%o.html %.2f', $_ * $_ % 97, $_ * 31 % 1009, sqrt $_ } 1 .. 40000;
my %users;
for (@log) {
    my ($user, $page, $seconds) = /^(\w+) (\S+) ([\d.]+)$/ or die;
    $page =~ s/\.html$//;
    $users{$user}{seconds} += $seconds / 60;
    push @{ $users{$user}{pages} }, $page;
}
for my $user (sort keys %users) {
    my @pages = (sort { length $a <=> length $b or $a cmp $b } @{ $users{$user}{pages} })[0 .. 29];
    print join(' ', ucfirst $user, int $users{$user}{seconds}, map { distance($user, $_) } @pages), "\n";
}
