# Calls, floating point, arrays, hashes, patterns and objects, a part each.
sub fib { my ($n) = @_; $n < 2 ? $n : fib($n - 1) + fib($n - 2) }
print fib(28), "\n";

my $inside = 0;
for my $row (0 .. 149) {
    for my $column (0 .. 149) {
        my ($re, $im, $x, $y, $steps) = ($column / 50 - 2, $row / 75 - 1, 0, 0, 0);
        while ($steps < 100 && $x * $x + $y * $y <= 4) {
            ($x, $y) = ($x * $x - $y * $y + $re, 2 * $x * $y + $im);
            $steps++;
        }
        $inside++ if $steps == 100;
    }
}
print "$inside\n";

my $state = 1;
my @numbers = sort { $a <=> $b } map { $state = $state * 48271 % 2147483647 } 1 .. 200000;
my @words = map { sprintf '%x', $_ } @numbers;
my %counts;
$counts{substr $_, -4}++ for @words;
my ($commonest) = sort { $counts{$b} <=> $counts{$a} or $a cmp $b } keys %counts;
print "$commonest\n";

my $text = join ' ', @words;
print $text =~ s/(\d+[a-f])/\U$1/g, "\n";

package Tree;
sub new { my ($class, $depth) = @_; bless { children => [$depth ? map { $class->new($depth - 1) } 1, 2 : ()] }, $class }
sub size { my $size = 1; $size += $_->size for @{ $_[0]{children} }; $size }
my $nodes = 0;
$nodes += Tree->new(12)->size for 1 .. 40;
print "$nodes\n";
